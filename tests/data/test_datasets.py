import hashlib
import io
import os
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import criteria_lib as cl
from criteria_lib.cli import main
from criteria_lib.data.download import ORIGINS

TOPICS = b"UserID,Item,Rating,App,Data,Ease\n1,1,5,4,4,4\n2,1,3,3,,3\n"


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Points one data set at a loopback server, which may cut its answer short."""
    answer = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(answer["status"])
            self.send_header("Content-Length", str(len(answer["body"])))
            self.end_headers()
            self.wfile.write(answer["body"][: answer["cut"]])

        def log_message(self, *_):
            pass

    def point(name, body, checksum=None, status=200, cut=None):
        answer.update(body=body, status=status, cut=cut)
        url = f"http://127.0.0.1:{server.server_port}/{ORIGINS[name].url.rsplit('/')[-1]}"
        checksum = checksum or hashlib.sha256(body).hexdigest()
        files = dict.fromkeys(ORIGINS[name].files, 1)
        monkeypatch.setitem(ORIGINS, name, replace(ORIGINS[name], url=url, checksum=checksum, files=files))

    monkeypatch.setenv("CRITERIA_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield point
        server.shutdown()


def zipped(member):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(member, TOPICS)
    return file.getvalue()


def test_a_download_shows_terms_and_can_be_loaded(serve, capsys, tmp_path):
    serve("itm", zipped("ITM-Rec/ratings.csv"))
    assert main(["download", "itm"]) == 0 and "Cite ITM-Rec" in capsys.readouterr().out
    assert cl.load_dataset("itm").row_counts().tolist() == [2, 1, 1]
    serve("opentable", TOPICS)
    cl.download("opentable", "itm")
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["opentable_cleaned.csv", "ratings.csv"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no umask")
def test_downloads_can_be_read_by_other_accounts(serve, tmp_path):
    before = os.umask(0o022)
    try:
        for name, body in ("itm", zipped("ITM-Rec/ratings.csv")), ("opentable", TOPICS):
            serve(name, body)
            cl.download(name)
    finally:
        os.umask(before)
    assert sorted(path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")) == [0o644, 0o644, 0o755, 0o755]


@pytest.mark.parametrize("place", ["ITM-Rec.zip", "itm/ITM-Rec.zip"])
def test_a_zip_fetched_by_hand_is_checked_and_used(serve, tmp_path, place):
    serve("itm", body := zipped("ITM-Rec/ratings.csv"), status=404)
    (tmp_path / place).parent.mkdir(exist_ok=True)
    (tmp_path / place).write_bytes(body[:-1])
    with pytest.raises(ValueError, match="checksum differs"):
        cl.load_dataset("itm", or_simulated=True)
    (tmp_path / place).write_bytes(body)
    assert not cl.load_dataset("itm", or_simulated=True).simulated and (tmp_path / place).exists()


def test_a_zip_in_someone_elses_folder_gets_advice(serve, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    serve("itm", body := zipped("ITM-Rec/ratings.csv"), status=404)
    (tmp_path / "ITM-Rec.zip").write_bytes(body)
    monkeypatch.setattr("pathlib.Path.write_bytes", refuse)
    with pytest.raises(ValueError, match="Ask its owner to run: criteria download itm"):
        cl.load_dataset("itm", or_simulated=True)


@pytest.mark.parametrize("fault", [{"checksum": "0" * 64}, {"status": 404}, {"cut": 20}, {"body": zipped("other.csv")}])
def test_a_failure_leaves_no_file_and_says_what_to_do(serve, capsys, tmp_path, fault):
    serve("itm", **{"body": zipped("ITM-Rec/ratings.csv")} | fault)
    assert main(["download", "itm"]) == 1
    assert f"ITM-Rec.zip and put it, as it is, in {tmp_path}" in capsys.readouterr().err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_absent_data(monkeypatch, tmp_path):
    monkeypatch.setenv("CRITERIA_DATA", str(tmp_path))
    with pytest.raises(ValueError, match="criteria download yow"):
        cl.load_dataset("yow")
    with pytest.raises(ValueError, match="Did you mean 'yow'"):
        cl.load_dataset("yow-n")
    assert all("simulated" in cl.load_dataset(name, or_simulated=True).source for name in ORIGINS)
    monkeypatch.setenv("CRITERIA_DATA", str(tmp_path / "typo"))
    with pytest.raises(ValueError, match="not a folder"):
        cl.load_dataset("yow", or_simulated=True)


def test_movielens_1m_is_read_the_same_in_any_order_of_rows(tmp_path, monkeypatch):
    monkeypatch.setenv("CRITERIA_DATA", str(tmp_path))
    (folder := tmp_path / "ml-1m").mkdir()
    (folder / "users.dat").write_text("1::F::25::3::01234-5678\n2::M::18::0::99999\n")
    lines = ["2::70::1::978300001\n", "1::900::2::978300002\n", "1::70::5::978300003\n"]
    (folder / "ratings.dat").write_text("".join(lines))
    with pytest.raises(ValueError, match="ratings.dat is cut short: it has 3 of 1,000,209 lines"):
        cl.load_dataset("ml-1m")
    monkeypatch.setitem(ORIGINS, "ml-1m", replace(ORIGINS["ml-1m"], files={"ratings.dat": 3, "users.dat": 2}))
    for order in lines, lines[::-1]:
        (folder / "ratings.dat").write_text("".join(order))
        films = cl.load_dataset("ml-1m")
        assert films.frame[["user", "item", "overall"]].values.tolist() == [[1, 70, 5], [1, 900, 2], [2, 70, 1]]
    assert films.user_attributes.loc[1].tolist() == ["F", "25", "3", "01"]


@pytest.mark.parametrize(
    ("name", "rows", "users"),
    [
        ("yow", 9191, 24),
        ("opentable", 6366, 1309),
        ("itm", 5228, 454),
        ("ml-100k", 100_000, 943),
        ("ml-1m", 1_000_209, 6040),
    ],
)
def test_real_shapes(real, name, rows, users):
    assert (len(real(name).frame), len(real(name).users)) == (rows, users)
