//! The per-user cache: folders that one process at a time fills, and that count only once marked complete.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use sha2::{Digest, Sha256};

use crate::progress::{if_it_lasts, status};
use crate::{Context, Error, Result};

/// A wait for a lock is mentioned once it has lasted this long.
const PATIENCE: Duration = Duration::from_secs(5);

/// The cache's folder: `NVVM_HOME`, else `rust-nvvm` in the user's cache folder.
pub fn home() -> Result<PathBuf> {
    let var = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(home) = var("NVVM_HOME") {
        // Build scripts and their children run in different folders, and must agree on the place.
        return if home.is_absolute() {
            Ok(home)
        } else {
            Err(Error(format!("NVVM_HOME must be an absolute path, not `{}`", home.display())))
        };
    }
    let caches = var(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
    let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(caches.ok_or(Error("there is no home folder for the cache; set NVVM_HOME".into()))?.join("rust-nvvm"))
}

/// Holds a lock on the file `path` until the result is dropped or the process ends.
pub fn lock(path: &Path) -> Result<File> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent).cannot("create", parent)?;
    }
    hold(File::options().create(true).append(true).open(path).cannot("create", path)?, path)
}

/// Locks the open file `path`.
pub(crate) fn hold(file: File, path: &Path) -> Result<File> {
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            let say = || status("Waiting", &format!("for another build to release {}", path.display()));
            if_it_lasts(PATIENCE, say, || file.lock()).cannot("lock", path)?;
        }
        Err(TryLockError::Error(error)) => return Err(error).cannot("lock", path),
    }
    Ok(file)
}

/// One folder of the cache.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where it is.
    pub dir: PathBuf,
}

impl Entry {
    /// The entry of this name, which need not exist yet.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self { dir: home()?.join(name) })
    }

    /// The entry that is made from `inputs`. Other inputs give another folder, so that versions can share a cache.
    pub(crate) fn made_from(name: &str, inputs: &[&str]) -> Result<Self> {
        Self::new(&format!("{name}-{}", digest(inputs)))
    }

    /// Calls `fill` unless the entry is complete. This is for one whose name says all that it is made from.
    pub(crate) fn fill_once(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        self.ensure("", fill)
    }

    /// What the entry was last completed from.
    pub fn stamp(&self) -> Option<String> {
        fs::read_to_string(self.marker()).ok()
    }

    /// Calls `fill` unless the entry was completed from the same `stamp`. `fill` finds whatever an earlier
    /// call left, finished or not.
    pub fn ensure(&self, stamp: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let complete = || self.stamp().as_deref() == Some(stamp);
        if !complete() {
            let _lock = lock(&self.dir.with_added_extension("lock"))?;
            if !complete() {
                remove(&self.marker())?;
                fs::create_dir_all(&self.dir).cannot("create", &self.dir)?;
                fill(&self.dir)?;
                let draft = self.marker().with_added_extension("new");
                write(&draft, stamp)?;
                fs::rename(&draft, self.marker()).cannot("rename", &draft)?;
            }
        }
        Ok(self.dir.clone())
    }

    pub(crate) fn marker(&self) -> PathBuf {
        self.dir.join(".complete")
    }
}

/// Sixteen hexadecimal digits. Unlike a [`Stamp`], they do not depend on the Rust release that this crate is built by.
pub(crate) fn digest(inputs: &[&str]) -> String {
    format!("{:x}", Sha256::digest(inputs.join("\0")))[..16].to_owned()
}

/// A short name for a set of inputs, which changes when they do.
#[derive(Clone, Debug, Default)]
pub struct Stamp(DefaultHasher);

impl Stamp {
    /// Adds a value.
    pub fn value(mut self, value: impl Hash) -> Self {
        value.hash(&mut self.0);
        self
    }

    /// Adds the name, size and time of a file, or of each file below a folder. A missing one counts too.
    pub fn files(self, path: &Path) -> Self {
        let metadata = fs::metadata(path).ok();
        if !metadata.as_ref().is_some_and(fs::Metadata::is_dir) {
            return self
                .value(path)
                .value(metadata.map(|metadata| (metadata.len(), metadata.modified().ok())));
        }
        files_in(path).unwrap_or_default().iter().fold(self, |stamp, child| stamp.files(child))
    }

    /// Sixteen hexadecimal digits.
    pub fn finish(&self) -> String {
        format!("{:016x}", self.0.finish())
    }
}

/// A name for the contents of the files below `dir`, wherever that lies. Those in `dir` that are called `except` are
/// left out.
pub fn digest_files(dir: &Path, except: &[&str]) -> Result<String> {
    let mut parts = Vec::new();
    for path in files_in(dir)?.iter().filter(|path| !except.iter().any(|name| path.ends_with(name))) {
        parts.push(path.file_name().unwrap_or_default().display().to_string());
        parts.push(match path.is_dir() {
            true => digest_files(path, &[])?,
            false => String::from_utf8_lossy(&fs::read(path).cannot("read", path)?).into_owned(),
        });
    }
    Ok(digest(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
}

/// What a folder holds, sorted.
pub(crate) fn files_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let list = || fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let mut files = list().cannot("read", dir)?;
    files.sort();
    Ok(files)
}

/// Removes a file or folder if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.cannot("remove", path),
    }
}

/// Makes `dir` an empty folder.
pub fn clear(dir: &Path) -> Result<()> {
    remove(dir)?;
    fs::create_dir_all(dir).cannot("create", dir)
}

/// Reads a text file.
pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).cannot("read", path)
}

/// Writes a text file.
pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).cannot("write", path)
}

/// Copies a file, or a folder with all below it.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop).cannot("copy", from);
    }
    fs::create_dir_all(to).cannot("create", to)?;
    files_in(from)?.iter().try_for_each(|file| copy(file, &to.join(file.file_name().unwrap_or_default())))
}

/// Makes `to` a copy of a file or folder. What is equal already keeps its time, so cargo does not build it again.
pub(crate) fn mirror(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        let bytes = fs::read(from).cannot("read", from)?;
        if fs::read(to).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        return remove(to).and_then(|()| fs::write(to, bytes).cannot("write", to));
    }
    if !to.is_dir() {
        clear(to)?;
    }
    let within = |dir: &Path, file: &Path| dir.join(file.file_name().unwrap_or_default());
    files_in(to)?.iter().filter(|old| !within(from, old).exists()).try_for_each(|old| remove(old))?;
    // An editor's lock file is a link that leads nowhere.
    files_in(from)?.iter().filter(|file| file.exists()).try_for_each(|file| mirror(file, &within(to, file)))
}

/// Links into the folder `to` each file of `from` that has one of the `extensions`.
pub fn link_files(from: &Path, to: &Path, extensions: &[&str]) -> Result<()> {
    for file in files_in(from)? {
        if let (Some(name), Some(extension)) = (file.file_name(), file.extension())
            && extensions.iter().any(|wanted| extension == *wanted)
        {
            let link = to.join(name);
            fs::hard_link(&file, &link)
                .or_else(|_| fs::copy(&file, &link).map(drop))
                .cannot("copy", &file)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use super::*;

    #[test]
    fn a_mirror_changes_only_what_differs() {
        let home = tempfile::tempdir().unwrap();
        let [from, to] = ["from", "to"].map(|name| home.path().join(name));
        for (dir, files) in [(&from, ["same", "edited", "new"]), (&to, ["same", "edited", "gone"])] {
            clear(&dir.join("src")).unwrap();
            files.iter().for_each(|name| write(&dir.join("src").join(name), "old").unwrap());
        }
        write(&from.join("src/edited"), "new").unwrap();
        let same = File::open(to.join("src/same")).unwrap();
        same.set_modified(std::time::UNIX_EPOCH).unwrap();
        mirror(&from, &to).unwrap();
        assert_eq!(digest_files(&from, &[]).unwrap(), digest_files(&to, &[]).unwrap());
        assert_eq!(fs::metadata(to.join("src/same")).unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    }

    #[test]
    fn racing_builds_fill_an_entry_once() {
        let home = tempfile::tempdir().unwrap();
        let (entry, fills) = (Entry { dir: home.path().join("a é-1.95") }, AtomicU32::new(0));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let fill = |dir: &Path| {
                        fills.fetch_add(1, SeqCst);
                        std::thread::sleep(Duration::from_millis(50));
                        write(&dir.join("file"), "whole")
                    };
                    let dir = entry.fill_once(fill).unwrap();
                    assert_eq!(fs::read_to_string(dir.join("file")).unwrap(), "whole");
                });
            }
        });
        assert_eq!(fills.load(SeqCst), 1);
    }

    #[test]
    fn an_interrupted_update_counts_as_neither_version() {
        let home = tempfile::tempdir().unwrap();
        let entry = Entry { dir: home.path().join("entry") };
        entry.ensure("old", |_| Ok(())).unwrap();
        assert!(entry.ensure("new", |_| Err(Error("interrupted".into()))).is_err());
        assert_eq!(entry.stamp(), None);
        entry.ensure("new", |dir| write(&dir.join("file"), "")).unwrap();
        assert!(entry.dir.join("file").exists());
        entry.ensure("new", |_| Err(Error("filled twice".into()))).unwrap();
    }

    #[test]
    fn other_inputs_give_another_folder() {
        let dir = |inputs: &[&str]| Entry::made_from("core", inputs).unwrap().dir;
        assert_eq!(dir(&["a", "bc"]), dir(&["a", "bc"]));
        assert_ne!(dir(&["a", "bc"]), dir(&["a", "bd"]));
        assert_ne!(dir(&["a", "bc"]), dir(&["ab", "c"]));
    }

    #[test]
    fn a_digest_follows_the_contents_that_are_not_left_out() {
        let digest = |kept: &str, left_out: &str| {
            let dir = tempfile::tempdir().unwrap();
            for (folder, text) in [("frontend", kept), ("lower", left_out)] {
                clear(&dir.path().join(folder)).unwrap();
                write(&dir.path().join(folder).join("mod.rs"), text).unwrap();
            }
            digest_files(dir.path(), &["lower"]).unwrap()
        };
        assert_eq!(digest("a", "b"), digest("a", "c"));
        assert_ne!(digest("a", "b"), digest("c", "b"));
    }

    #[test]
    fn a_stamp_follows_the_files_below_a_folder() {
        let dir = tempfile::tempdir().unwrap();
        let stamp = || Stamp::default().files(dir.path()).finish();
        clear(&dir.path().join("src")).unwrap();
        write(&dir.path().join("src/lib.rs"), "a").unwrap();
        let before = stamp();
        assert_eq!(stamp(), before);
        write(&dir.path().join("src/lib.rs"), "ab").unwrap();
        assert_ne!(stamp(), before);
    }
}
