"""Set everything up inside this folder, then run it. It needs only Python 3.11 or later, with pip.

python3 start.py                 open the notebooks
python3 start.py test            run the tests
python3 start.py benchmark NAME  run benchmarks/NAME.py, with its peers installed
python3 start.py download        or any other `criteria` command
python3 start.py run ruff check  or any program of the environment
"""

import ast
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
TOOLS = ROOT / ".tools"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
UV = "uv==0.14.0"
# The environment's own Python has no pip, and is the thing being replaced.
IN_ENVIRONMENT = Path(sys.prefix).resolve() == ENVIRONMENT
PYTHON = getattr(sys, "_base_executable", sys.executable) if IN_ENVIRONMENT else sys.executable
# uv reads none of pip's settings, so those that say where packages come from are passed on.
FROM_PIP = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_INDEX"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
}
FAILED = """The set-up failed for the reason above.
- If it could not reach the package index, check your connection, or the mirror that `pip config list` shows.
- If a package has no wheel, this Python may be too new for your computer. An Intel Mac needs 3.11 to 3.13.
- If there is no pip, install it, or use conda as the README says."""


def mirror_settings(listed: str) -> dict[str, str]:
    """uv's variables for the output of `pip config list`. As in pip, a later section wins."""
    pip = dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)
    settings: dict[str, str] = {}
    for section in "global", "install", ":env:":
        for option, variables in FROM_PIP.items():
            if value := pip.get(f"{section}.{option}"):
                settings |= dict.fromkeys(variables, ast.literal_eval(value).strip().replace("\n", " "))
    if "UV_INDEX" in settings:  # pip looks in every index, and uv would stop at the first that knows the name
        settings["UV_INDEX_STRATEGY"] = "unsafe-first-match"
    return settings


def uv(*arguments: str) -> None:
    """Paths are given from this folder, since uv reads a # or a [ in a full one as part of a URL or a requirement."""
    program = next(TOOLS.glob("*/uv.exe" if os.name == "nt" else "bin/uv"))
    listed = subprocess.run([PYTHON, "-m", "pip", "config", "list"], capture_output=True, text=True).stdout
    subprocess.run([program, "--quiet", *arguments], check=True, cwd=ROOT, env=mirror_settings(listed) | os.environ)


def install(*arguments: str) -> None:
    uv("pip", "install", "--compile-bytecode", "--python", ENVIRONMENT.name, *arguments)


def fetch_uv() -> None:
    # --target works where the system refuses global installs, and uv needs no venv module.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--upgrade", "--disable-pip-version-check"]
    subprocess.run([*pip, "--target", str(TOOLS), UV], check=True, env=os.environ | {"PIP_USER": "0"})


def set_up() -> None:
    """Install the locked versions, unless they are in place already."""
    lock = ROOT / "requirements.lock"
    stamp = ENVIRONMENT / "installed-from.txt"
    place = os.fsencode(ROOT) + b"\n"
    wanted = place + lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    before = stamp.read_bytes() if stamp.exists() else place
    if before == wanted:
        return
    print("Setting up in .venv. This takes a minute or two, once.", flush=True)
    fetch_uv()
    uv("venv", "--allow-existing", "--python", PYTHON, ENVIRONMENT.name)
    anew = [] if before.startswith(place) else ["--reinstall"]  # after a move, its programs still name the old folder
    install(*anew, "--no-deps", "--only-binary", ":all:", "--requirements", lock.name, "--editable", ".")
    # Older Pythons read this link to the library in the system's encoding, which would garble a name such as Zoë.
    for link in ENVIRONMENT.glob("**/site-packages/*criteria_lib*.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent))
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This needs Python 3.11 or later.")
    try:
        set_up()
    except subprocess.CalledProcessError:
        sys.exit(FAILED)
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
