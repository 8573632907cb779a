"""Set everything up inside this folder, then run it. It needs only Python 3.11 or later, with pip.

python3 start.py                 open the notebooks
python3 start.py test            run the tests
python3 start.py benchmark NAME  run benchmarks/NAME.py, with its peers installed
python3 start.py download        or any other `criteria` command
python3 start.py run ruff check  or any program of the environment
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
TOOLS = ROOT / ".tools"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
UV = "uv==0.14.0"


def uv(*arguments: str | Path) -> None:
    subprocess.run(
        [next(TOOLS.glob("*/uv.exe" if os.name == "nt" else "bin/uv")), "--quiet", *arguments], check=True, cwd=ROOT
    )


def install(*arguments: str | Path) -> None:
    uv("pip", "install", "--compile-bytecode", "--python", ENVIRONMENT, *arguments)


def set_up() -> None:
    """Install the locked versions, unless they are in place already."""
    lock = ROOT / "requirements.lock"
    stamp = ENVIRONMENT / "installed-from.txt"
    wanted = b"\n".join([str(ROOT).encode(), lock.read_bytes(), (ROOT / "pyproject.toml").read_bytes()])
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up in .venv. This takes a minute or two, once.", flush=True)
    # --target works where the system refuses global installs, and uv needs no venv module.
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--disable-pip-version-check"]
    subprocess.run([*pip, "--target", str(TOOLS), UV], check=True, env=os.environ | {"PIP_USER": "0"})
    uv("venv", "--allow-existing", "--python", sys.executable, ENVIRONMENT)
    install("--no-deps", "--requirements", lock, "--editable", ROOT)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This needs Python 3.11 or later.")
    try:
        set_up()
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed for the reason above. It needs pip and a connection to the package index.")
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        arguments = ["run", "pytest", *arguments[1:]]
    elif arguments[:1] == ["benchmark"] and arguments[1:]:
        install("--group", "benchmarks", "--constraints", "requirements.lock")
        os.chdir(ROOT)
        arguments = ["run", "python", "-m", f"benchmarks.{arguments[1]}", *arguments[2:]]
    elif not arguments or arguments[0].startswith("--") and arguments[0] != "--help":
        arguments = ["lab", *arguments]
    program, *rest = arguments[1:] if arguments[0] == "run" and arguments[1:] else ["criteria", *arguments]
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if os.name == "posix":
        os.execv(PROGRAMS / program, [program, *rest])
    return subprocess.call([str(PROGRAMS / program), *rest])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
