"""Building and loading."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cuda_launch

HERE = Path(__file__).parent
FILL = """use cuda_std::prelude::*;
mod value;
#[kernel]
pub fn fill(mut out: OutSlice<u32>) {
    out.iter_mut().for_each(|(_, slot)| *slot = value::VALUE);
}
"""


@pytest.fixture(params=["file", "crate"])
def source(request, tmp_path):
    """Saved as on Windows, in a folder with an awkward name."""
    folder = tmp_path / "my kernels é"
    (folder / "src").mkdir(parents=True)
    (folder / "src/lib.rs").write_text(FILL, encoding="utf-8-sig", newline="\r\n")
    set_value(folder, "7")
    library = HERE.parent.parent / "crates/cuda_std"
    (folder / "Cargo.toml").write_text(
        '[package]\nname = "fill"\nedition = "2024"\n'
        f"[dependencies]\ncuda_std = {{ path = '{library}', default-features = false }}\n"
    )
    return folder / "src/lib.rs" if request.param == "file" else folder


def set_value(source, value):
    folder = source.parent if source.is_file() else source / "src"
    (folder / "value.rs").write_text(f"pub const VALUE: u32 = {value};")
    return folder / "value.rs"


def filled(module):
    out = np.zeros(1, np.uint32)
    module.fill(out)
    return out.item()


def test_ranks_build_once_and_each_change_is_seen(source, monkeypatch, capsys):
    monkeypatch.setenv("NVVM_LOG", "info")
    command = [sys.executable, "-c", "import sys, cuda_launch; cuda_launch.build(sys.argv[1]).fill", source]
    ranks = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(4)]
    logs = [rank.communicate()[1] for rank in ranks]
    assert [rank.returncode for rank in ranks] == [0] * 4
    # The others may say that they wait.
    assert sum("INFO" in log for log in logs) == 1
    assert filled(cuda_launch.build(source)) == 7
    assert capsys.readouterr().err == ""

    for value in [8, 9]:
        os.utime(set_value(source, value), (1, 1))
        assert filled(cuda_launch.build(source)) == value

    set_value(source, 'env!("VALUE").len() as u32')
    for text in ["ab", "abc"]:
        monkeypatch.setenv("VALUE", text)
        assert filled(cuda_launch.build(source)) == len(text)

    set_value(source, "1.5")
    with pytest.raises(cuda_launch.BuildError, match=r"(?s)mismatched types.*value\.rs:1"):
        cuda_launch.build(source)


def test_wrong_inputs_of_a_build(tmp_path):
    with pytest.raises(cuda_launch.BuildError, match="neither a folder"):
        cuda_launch.build(tmp_path / "none.rs")
    with pytest.raises(cuda_launch.BuildError, match="sm_1000"):
        cuda_launch.build(HERE / "kernels.rs", arch="sm_1000")
    with pytest.raises(TypeError, match="a list of arguments"):
        cuda_launch.build(HERE / "kernels.rs", options="--ftz")


def test_the_debug_pipeline_checks_for_overflow():
    step = cuda_launch.build(HERE / "kernels.rs", release=False).step.configure(grid=1, block=1)
    with pytest.raises(cuda_launch.Panic, match="overflow"):
        step(np.array(2**32 - 1, np.uint32), np.array(0, np.uint32), 0)


@pytest.mark.parametrize("options", [["--emit=cubin"], ["--arch=sm_75,sm_90"]])
def test_machine_code_has_signatures_too(kernels, options):
    module = cuda_launch.build(HERE / "kernels.rs", options=options)
    assert list(map(repr, vars(module).values())) == list(map(repr, vars(kernels).values()))
    with pytest.raises(ValueError, match="the simulator loads only PTX"):
        module.number_rows(np.zeros((1, 1), np.uint64))


def test_a_module_of_the_first_format_loads_with_no_toolchain(tmp_path):
    script = (
        "import sys, numpy, cuda_launch; out = numpy.zeros(2, 'u4');cuda_launch.load(sys.argv[1]).fill(out); print(out)"
    )
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "PATH": "", "HOME": str(tmp_path)}
    command = [sys.executable, "-c", script, HERE / "format-1.ptx"]
    assert subprocess.check_output(command, env=environment, text=True) == "[7 7]\n"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("image", "text"),
    [
        (b".version 8.0", "has no signatures"),
        (b"\xffrust-kernel-signatures\t2\n\0", "needs a later cuda_launch"),
        (b"\xffrust-kernel-signatures\t1\nkernel\tk\tsafe\nparameter\ta\tu8\t0\tvalue\n\0", "damaged"),
    ],
)
def test_other_files_are_refused(tmp_path, image, text):
    (tmp_path / "other").write_bytes(image)
    with pytest.raises(ValueError, match=f"cannot load .*other: .*{text}"):
        cuda_launch.load(tmp_path / "other")
