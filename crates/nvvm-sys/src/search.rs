//! The order in which toolkits are looked for.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{NvvmArch, Origin, Toolkit, ToolkitError};

const TOOLKIT_VARS: [&str; 4] = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDA_TOOLKIT_ROOT_DIR"];

/// The environment variables that name a toolkit, or an environment that may hold one.
pub const SEARCH_VARS: [&str; 7] = {
    let [a, b, c, d] = TOOLKIT_VARS;
    [a, b, c, d, "CUDA_LIBRARY_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"]
};

/// Where to look for a toolkit.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The folder that the user named. If there is one, nothing else is tried.
    pub named: Option<(PathBuf, Origin)>,
    /// The usual places, in order.
    pub places: Vec<PathBuf>,
}

impl Search {
    /// The search on this machine: `option`, the environment's variables, then the usual places.
    pub fn new(option: Option<&Path>) -> Self {
        Self::with(option, Path::new("/"), |name| env::var_os(name).map(PathBuf::from))
    }

    /// The search on a machine whose files start at `root` and whose variables `var` gives.
    pub fn with(option: Option<&Path>, root: &Path, var: impl Fn(&str) -> Option<PathBuf>) -> Self {
        let var = |name| var(name).filter(|value| !value.as_os_str().is_empty());
        let named = option.map(|path| (path.to_owned(), Origin::Option));
        let named = named
            .or_else(|| TOOLKIT_VARS.into_iter().find_map(|name| Some((var(name)?, Origin::Variable(name)))));

        let list =
            |name| var(name).map(|list| env::split_paths(&list).collect::<Vec<_>>()).unwrap_or_default();
        // This variable lists folders of libraries, which need not be a toolkit's.
        let libraries = list("CUDA_LIBRARY_PATH");
        let mut places: Vec<PathBuf> =
            libraries.iter().flat_map(|dir| dir.ancestors().take(2)).map(Path::to_owned).collect();
        for prefix in ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(var) {
            let pythons = newest_first(&prefix.join("lib"), "python");
            places.push(prefix.clone());
            places.extend(pythons.iter().map(|python| python.join("site-packages")));
            places.push(prefix.join("Lib/site-packages"));
        }
        let nvcc = list("PATH").iter().find_map(|dir| dir.join("nvcc").canonicalize().ok());
        places.extend(nvcc.and_then(|nvcc| Some(nvcc.parent()?.parent()?.to_owned())));
        places.extend(["usr/local/cuda", "opt/cuda", "usr/lib/cuda"].map(|dir| root.join(dir)));
        places.extend(newest_first(&root.join("usr/local"), "cuda-"));
        places.push(root.join("usr"));
        Self { named, places }
    }

    /// The toolkit to use for `arch`. One that the user named must suit; others that do not are passed over.
    pub fn find(&self, arch: NvvmArch) -> Result<Option<Toolkit>, ToolkitError> {
        if let Some((path, origin)) = &self.named {
            let toolkit = Toolkit::at(path, *origin)?;
            return toolkit.check(arch).map(|()| Some(toolkit));
        }
        Ok(self.installed().find(|toolkit| toolkit.check(arch).is_ok()))
    }

    /// The toolkits in the usual places, suitable or not.
    pub fn installed(&self) -> impl Iterator<Item = Toolkit> {
        self.places.iter().filter_map(|place| Toolkit::at(place, Origin::UsualPlace).ok())
    }
}

/// The folders in `dir` that are named `prefix` and a version.
fn newest_first(dir: &Path, prefix: &str) -> Vec<PathBuf> {
    let versioned = fs::read_dir(dir).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name();
        let version = name.to_str()?.strip_prefix(prefix)?.split('.').map(|part| part.parse().ok());
        Some((version.collect::<Vec<Option<u32>>>(), entry.path()))
    });
    let mut versioned: Vec<_> = versioned.collect();
    versioned.sort();
    versioned.into_iter().rev().map(|(_, path)| path).collect()
}
