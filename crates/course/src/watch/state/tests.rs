use grading::verdict::{Finding, Lesson, Step};

use super::*;

fn start(exercises: usize, at: usize) -> State {
    let entries = (0..exercises).map(|_| Entry::new("starter".into(), "starter".into()));
    State::new(entries.collect(), at, Book::Off).0
}

fn verdict(answer: &Answer, solved: bool) -> Graded {
    let finding = match solved {
        true => Finding::Checked(Vec::new()),
        false => Finding::Refused(Step::Compile, Box::default()),
    };
    Ok(Verdict {
        answer: answer.clone(),
        finding,
    })
}

fn graded(solved: bool) -> Graded {
    verdict(&"starter".into(), solved)
}

fn saved(exercises: &[usize]) -> Event {
    Event::Saved(exercises.iter().map(|&at| (at, "edited".into())).collect())
}

/// Finishes every run, and returns their order.
fn settle(state: &mut State, solved: &[usize]) -> Vec<usize> {
    let mut order = Vec::new();
    while let Some(job) = state.running {
        order.push(job.exercise);
        let answer = &state.entries[job.exercise].answer;
        let verdict = verdict(answer, solved.contains(&job.exercise));
        state.handle(Event::Graded(job, verdict));
    }
    order
}

fn press(state: &mut State, keys: &[Key]) -> Vec<Effect> {
    let effects = keys.iter().flat_map(|&key| state.handle(Event::Key(key)));
    effects.collect()
}

#[test]
fn it_starts_at_the_first_unsolved_exercise_and_then_grades_the_rest() {
    let mut state = start(4, 2);
    assert_eq!(settle(&mut state, &[2, 3]), [2, 3, 0, 1]);
    assert_eq!((state.current, state.is_seeking), (0, false));
}

#[test]
fn a_solved_course_comes_to_rest() {
    let mut state = start(3, 0);
    assert_eq!(settle(&mut state, &[0, 1, 2]), [0, 1, 2]);
    assert_eq!(press(&mut state, &[Key::Next]), []);
    assert!(!state.is_seeking);
}

#[test]
fn a_save_displaces_a_background_run_which_is_done_later() {
    let mut state = start(3, 0);
    state.handle(Event::Graded(state.running.unwrap(), graded(false)));
    state.handle(saved(&[2]));
    assert_eq!(settle(&mut state, &[2]), [2, 1]);
    assert_eq!(state.current, 2, "a pass waits for `n`");
}

#[test]
fn an_outdated_verdict_is_dropped() {
    for exercises in [vec![0], vec![0, 1]] {
        let mut state = start(2, 0);
        let outdated = state.running.unwrap();
        state.handle(saved(&exercises));
        assert_eq!(state.handle(Event::Graded(outdated, graded(true))), []);
        assert_eq!(state.entry().status(), None);
    }
}

#[test]
fn many_saves_at_once_withdraw_their_passes_and_do_not_move_you() {
    let mut state = start(3, 0);
    settle(&mut state, &[1, 2]);
    state.handle(saved(&[1, 2]));
    assert!(!state.entries.iter().any(Entry::is_done));
    assert_eq!((settle(&mut state, &[]), state.current), (vec![1, 2], 0));
}

#[test]
fn only_a_yes_straight_after_the_question_resets() {
    let resets = |between: Option<Event>| {
        let mut state = start(2, 0);
        press(&mut state, &[Key::Reset]);
        between.map(|event| state.handle(event));
        let effects = press(&mut state, &[Key::Yes]);
        effects.iter().any(|it| matches!(it, Effect::Reset(_)))
    };
    assert!(resets(None));
    assert!(!resets(Some(Event::Key(Key::Enter))));
    for exercises in [vec![0], vec![1], vec![0, 1]] {
        assert!(!resets(Some(saved(&exercises))));
    }
}

#[test]
fn the_list_stops_at_its_ends() {
    let mut state = start(3, 0);
    press(&mut state, &[Key::List, Key::Move(-1), Key::Move(99)]);
    press(&mut state, &[Key::Move(-1), Key::Enter]);
    assert_eq!((state.current, state.view), (1, View::Exercise));
}

#[test]
fn a_pass_holds_only_for_the_text_that_earned_it() {
    let mut state = start(1, 0);
    state.handle(saved(&[0]));
    state.handle(Event::Graded(state.running.unwrap(), graded(true)));
    assert_eq!(state.entry().status(), None);
    assert_eq!(settle(&mut state, &[0]), [0]);
    assert!(state.entry().is_done());
}

#[test]
fn a_key_in_the_list_is_about_the_marked_exercise() {
    let marked = |keys: &[Key]| {
        let mut state = start(3, 0);
        settle(&mut state, &[]);
        press(&mut state, &[Key::List, Key::Move(2)]);
        press(&mut state, keys)
    };
    assert_eq!(marked(&[Key::Reset, Key::Yes]), [Effect::Reset(2)]);
    assert_eq!(marked(&[Key::Hint]), [Effect::Hint(2)]);
    assert!(matches!(
        marked(&[Key::Rerun])[..],
        [Effect::Start(Job { exercise: 2, .. }, Task::Grade(_))]
    ));
}

#[test]
fn other_starters_wait_for_the_install_and_answers_do_not() {
    let mut state = start(4, 0);
    state.handle(Event::Book(Book::Installing));
    state.handle(saved(&[2, 3]));
    assert_eq!(settle(&mut state, &[]), [0, 2, 3]);
    state.handle(Event::Book(Book::Failed(String::new())));
    assert_eq!(settle(&mut state, &[]), [1]);
}

#[test]
fn only_the_lesson_on_show_is_traced_and_its_verdict_does_not_wait() {
    let traceable = || {
        let lesson = Lesson {
            awaits_trace: true,
            ..Lesson::default()
        };
        let finding = Finding::Refused(Step::Compile, lesson.into());
        Ok(Verdict {
            answer: "starter".into(),
            finding,
        })
    };
    let mut state = start(2, 0);
    let effects = state.handle(Event::Graded(state.running.unwrap(), traceable()));
    assert!(matches!(effects[..], [Effect::Start(_, Task::Trace(_))]));
    assert_eq!(state.entry().status(), Some(Status::Unsolved));
    state.handle(Event::Graded(state.running.unwrap(), graded(false)));
    assert_eq!(
        state.handle(Event::Graded(state.running.unwrap(), traceable())),
        []
    );
    let effects = press(&mut state, &[Key::Next]);
    assert!(matches!(effects[..], [Effect::Start(_, Task::Trace(_))]));
}
