//! Takes the answer to a prediction from the recorded run of `cargo gateway`.

const SHEET: &str = include_str!("../../../../benches/recorded/gateway-run.txt");

/// The one of `choices` that is nearest to the recorded number called `name`.
pub fn nearest(name: &str, choices: [u32; 3]) -> u32 {
    let mut entries = SHEET.lines().filter_map(|line| line.split_once(" = "));
    let (_, number) = entries.find(|entry| entry.0 == name).unwrap();
    let number: u32 = number.replace(',', "").parse().unwrap();
    let distance = |choice: &u32| choice.abs_diff(number);
    choices.into_iter().min_by_key(distance).unwrap()
}
