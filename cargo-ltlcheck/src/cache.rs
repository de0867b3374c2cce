//! Results of earlier runs, under `target/ltlcheck/`.
//!
//! An entry starts with a hash of all that the result depends on, this program's own bytes included,
//! and of the rest of the entry. So one that is stale or damaged is simply not found.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ltl_core::assurance::Settings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::files;

const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# The cache of ltlcheck.\n";

pub struct Cache {
    directory: PathBuf,
    program: u128,
}

/// The place of one result.
pub struct Entry<'a> {
    cache: &'a Cache,
    path: PathBuf,
    inputs: Xxh3,
}

impl Cache {
    /// The cache in `target`, or else in that of the current directory.
    pub fn open(target: Option<PathBuf>) -> Option<Self> {
        let beside_manifest = || {
            let settings = Settings::around(&env::current_dir().ok()?).ok()?;
            Some(settings.manifests.first()?.with_file_name("target"))
        };
        let target = target.or_else(|| env::var_os("CARGO_TARGET_DIR").map(PathBuf::from));
        let directory = target.or_else(beside_manifest).unwrap_or("target".into()).join("ltlcheck");
        Some(Self { directory, program: xxh3_128(&fs::read(env::current_exe().ok()?).ok()?) })
    }

    /// A new result for one `slot` replaces the last, so edits do not make the cache grow.
    pub fn entry(&self, slot: &str, content: &str) -> Entry<'_> {
        let mut inputs = Xxh3::new();
        for hash in [self.program, xxh3_128(slot.as_bytes()), xxh3_128(content.as_bytes())] {
            inputs.update(&hash.to_le_bytes());
        }
        let path = self.directory.join(format!("{:032x}", xxh3_128(slot.as_bytes())));
        Entry { cache: self, path, inputs }
    }
}

impl Entry<'_> {
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let text = fs::read_to_string(&self.path).ok()?;
        let (seal, body) = text.split_once('\n')?;
        (seal == self.seal(body)).then(|| serde_json::from_str(body).ok())?
    }

    /// A cache that cannot be written only costs time.
    pub fn write(&self, value: &impl Serialize) {
        let Ok(body) = serde_json::to_string(value) else { return };
        let _ = prepare(&self.cache.directory)
            .and_then(|()| files::overwrite(&self.path, &format!("{}\n{body}", self.seal(&body))));
    }

    fn seal(&self, body: &str) -> String {
        let mut hash = self.inputs.clone();
        hash.update(body.as_bytes());
        format!("ltlcheck cache, format 1, {:032x}", hash.digest128())
    }
}

fn prepare(directory: &Path) -> std::io::Result<()> {
    for (name, text) in [("CACHEDIR.TAG", TAG), (".gitignore", "*\n")] {
        if !directory.join(name).exists() {
            files::overwrite(&directory.join(name), text)?;
        }
    }
    Ok(())
}
