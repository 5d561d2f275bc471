//! Two buckets as fields of a long-lived struct.

use ctxtree::{Context, Error};

struct Bucket(&'static str);

// ANCHOR: shown
struct Uploads {
    documents: Bucket,
    images: Bucket,
}

impl Uploads {
    fn sign_up(&self, ctx: &Context) -> Result<(), Error> {
        save(ctx, &self.documents, "passport.jpg")?;
        save(ctx, &self.images, "portrait.jpg")
    }
}

fn save(ctx: &Context, bucket: &Bucket, file: &str) -> Result<(), Error> {
    ctx.check()?;
    println!("{file} is in {}", bucket.0);
    Ok(())
}

fn main() -> Result<(), Error> {
    let uploads = Uploads {
        documents: Bucket("private-documents"),
        images: Bucket("public-images"),
    };
    uploads.sign_up(&Context::background())
}
// ANCHOR_END: shown
