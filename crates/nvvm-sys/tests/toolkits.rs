//! Finding and judging toolkits, on fake install trees.

use std::fs;
use std::path::{Path, PathBuf};

use nvvm_sys::NvvmArch::{self, *};
use nvvm_sys::{CudaVersion, Origin, Search, Toolkit};

struct Machine(tempfile::TempDir);

impl Machine {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("a machine é").tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn file(&self, path: &str, text: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn install(&self, root: &str, version: &str) -> Toolkit {
        self.file(&format!("{root}/nvvm/lib64/libnvvm.so"), "");
        let json = format!(r#"{{ "cuda" : {{ "name" : "CUDA SDK", "version" : "{version}.1" }} }}"#);
        self.file(&format!("{root}/version.json"), &json);
        Toolkit::at(&self.path(root), Origin::Option).unwrap()
    }

    fn find(
        &self,
        option: Option<&str>,
        vars: &[(&str, &str)],
        arch: NvvmArch,
    ) -> Result<Option<Toolkit>, String> {
        let var = |name: &str| vars.iter().find(|var| var.0 == name).map(|var| self.path(var.1));
        let search = Search::with(option.map(|path| self.path(path)).as_deref(), self.0.path(), var);
        search.find(arch).map_err(|error| error.to_string())
    }

    fn root(&self, option: Option<&str>, vars: &[(&str, &str)], arch: NvvmArch) -> String {
        let toolkit = self.find(option, vars, arch).unwrap().unwrap();
        toolkit.root.strip_prefix(self.0.path()).unwrap().display().to_string()
    }
}

#[test]
fn the_option_beats_variables_which_beat_the_usual_places() {
    let machine = Machine::new();
    assert_eq!(machine.find(None, &[], Compute75), Ok(None));
    for root in ["usr/local/cuda-12.9", "usr/local/cuda-12.10", "named", "variable", "conda"] {
        machine.install(root, "12.9");
    }
    let vars = [("CONDA_PREFIX", "conda"), ("CUDA_ROOT", "variable")];
    assert_eq!(machine.root(Some("named"), &vars, Compute75), "named");
    assert_eq!(machine.root(None, &vars, Compute75), "variable");
    assert_eq!(machine.root(None, &vars[..1], Compute75), "conda");
    assert_eq!(machine.root(None, &[], Compute75), "usr/local/cuda-12.10");
    machine.install("usr/local/cuda", "13.0");
    assert_eq!(machine.root(None, &[], Compute75), "usr/local/cuda");
    assert_eq!(machine.root(None, &[], Compute61), "usr/local/cuda-12.10");
}

#[test]
fn a_wrong_path_is_an_error_though_another_toolkit_is_there() {
    let machine = Machine::new();
    machine.install("usr/local/cuda", "13.0");
    machine.file("empty/README", "");
    let error = machine.find(Some("absent"), &[], Compute75).unwrap_err();
    assert!(error.contains("absent (named by `cuda_path` or `--cuda-path`) is no folder"), "{error}");
    let error = machine.find(None, &[("CUDA_PATH", "empty")], Compute75).unwrap_err();
    assert!(error.contains("empty (named by CUDA_PATH); it was sought in nvvm/lib64"), "{error}");
}

#[test]
fn distribution_and_pip_layouts_are_found() {
    let distribution = format!("usr/lib/{}-linux-gnu/libnvvm.so.4", std::env::consts::ARCH);
    let site = "venv/lib/python3.12/site-packages/nvidia";
    for (libnvvm, libdevice) in [
        (distribution, "usr/lib/nvidia-cuda-toolkit/libdevice".to_owned()),
        (format!("{site}/cu13/lib/libnvvm.so.4"), format!("{site}/cu13/nvvm/libdevice")),
        (format!("{site}/cuda_nvcc/nvvm/lib64/libnvvm.so"), format!("{site}/cuda_nvcc/nvvm/libdevice")),
    ] {
        let machine = Machine::new();
        let (libnvvm, libdevice) =
            (machine.file(&libnvvm, ""), machine.file(&format!("{libdevice}/libdevice.10.bc"), ""));
        let toolkit = machine.find(None, &[("VIRTUAL_ENV", "venv")], Compute90).unwrap().unwrap();
        assert_eq!(toolkit.libdevice(90), Ok(libdevice));
        assert_eq!(toolkit.libnvvm, libnvvm);
    }
}

#[test]
fn libdevice_is_chosen_as_nvcc_chose() {
    let machine = Machine::new();
    let toolkit = machine.install("cuda", "12.0");
    for compute in [20, 30, 35, 50] {
        machine.file(&format!("cuda/nvvm/libdevice/libdevice.compute_{compute}.10.bc"), "");
    }
    let name =
        |capability| toolkit.libdevice(capability).unwrap().file_name().map(Path::new).unwrap().to_owned();
    for (compute, capabilities) in
        [(20, &[20, 21, 32][..]), (30, &[30, 50, 52, 53, 60, 61, 62]), (35, &[35, 37])]
    {
        for capability in capabilities {
            assert_eq!(name(*capability), Path::new(&format!("libdevice.compute_{compute}.10.bc")));
        }
    }
    let error = toolkit.libdevice(90).unwrap_err().to_string();
    assert!(["sm_90", "--cuda-path", "--no-libdevice"].iter().all(|part| error.contains(part)), "{error}");
    machine.file("cuda/nvvm/libdevice/libdevice.10.bc", "");
    assert_eq!([name(35), name(90)], [Path::new("libdevice.10.bc"); 2]);
}

#[test]
fn an_unsuitable_toolkit_is_named_with_the_versions() {
    let machine = Machine::new();
    for (version, arch, complaint) in [
        ("11.8", Compute75, "is too old: CUDA 12.0 or later is needed"),
        ("12.4", Compute120, "it needs CUDA 12.8 or later"),
        ("12.8", Compute100f, "it needs CUDA 12.9 or later"),
        ("13.0", Compute70, "it needs a toolkit before CUDA 13.0"),
    ] {
        let toolkit = machine.install(version, version);
        let error = machine.find(Some(version), &[], arch).unwrap_err();
        assert!(error.contains(&format!("CUDA {version} toolkit at {}", toolkit.root.display())), "{error}");
        assert!(error.ends_with(complaint), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn without_a_version_file_ptxas_is_asked() {
    use std::os::unix::fs::PermissionsExt;
    let machine = Machine::new();
    machine.file("cuda/lib/libnvvm.so.4", "");
    let ptxas =
        machine.file("cuda/bin/ptxas", "#!/bin/sh\necho 'Cuda compilation tools, release 13.5, V13.5.37'");
    fs::set_permissions(ptxas, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(Toolkit::at(&machine.path("cuda"), Origin::Option).unwrap().version, Some(CudaVersion(13, 5)));
}
