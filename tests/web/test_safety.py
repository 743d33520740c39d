"""What the server refuses, and how it starts and stops. Every request goes to a server that the test started."""

import gc
import gzip
import io
import os
import signal
import subprocess
import sys
import weakref
import zipfile

import httpx
import psutil
import pytest
from support import run

import loadstone
from loadstone.web import limits, server, work

TABLE = b"n,a,b,c\nA,1,9,4\nB,2,7,4\nC,4,8,1\nD,5,3,2\n"


@pytest.mark.parametrize("host", ["elsewhere.test", "127.0.0.1.elsewhere.test", "localhost:80@elsewhere.test", ""])
def test_other_host_names_are_refused(visitor, host):
    response = visitor.get("/", headers={"Host": host})
    assert (response.status_code, response.text) == (400, "Loadstone answers only at 127.0.0.1 and localhost.")
    assert visitor.get("/", headers={"Host": "localhost:8765"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_requests_from_other_sites_are_refused(visitor, headers):
    table = visitor.open(example="states")
    assert visitor.post("/tables", data={"example": "states"}, headers=headers).status_code == 403
    assert visitor.post(f"{table}/close", headers=headers).status_code == 403
    assert visitor.get(f"{table}/files/table", headers=headers).status_code == 403
    assert visitor.get(f"{table}/files/table").status_code == 200


def test_a_link_from_another_site_leads_to_the_start(visitor):
    assert visitor.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200


def test_every_response_carries_the_policy(visitor):
    table = visitor.open(example="states")
    for path in ("/", "/static/table.js", "/nowhere", f"{table}/weights/view", f"{table}/files/table"):
        headers = visitor.get(path).headers
        assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"
    assert headers["cache-control"] == "no-store"


def test_one_browser_cannot_reach_another_s_table(visit):
    owner, other, newcomer = visit(), visit(), visit()
    cookie = owner.send_file("secret.csv", TABLE).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie
    table = owner.open("secret.csv", TABLE)
    other.open(example="states")
    unknown = other.get("/tables/unknown/table").text
    for stranger in (other, newcomer):
        for path in ("table", "table/view", "progress", "files/table", "weights/charts/weights.svg"):
            response = stranger.get(f"{table}/{path}")
            assert (response.status_code, response.text) == (404, unknown)
        assert {stranger.post(f"{table}/{path}").status_code for path in ("choices", "close")} == {404}
        assert "secret.csv" not in stranger.get("/").text
    assert "secret.csv" in owner.get("/").text
    assert owner.fetch("files/table").content == TABLE


def test_no_request_names_a_path(visitor, tmp_path):
    private = tmp_path / "private.csv"
    private.write_bytes(TABLE.replace(b"n,a", b"n,confidential"))
    for form in ({"example": str(private)}, {"example": "../examples/states"}, {"file": str(private)}):
        assert visitor.post("/tables", data=form).status_code == 400
    assert "confidential" not in visitor.post("/tables", data={"cells": str(private)}, follow_redirects=True).text
    for line in (f"structure = '{private}'", "scheduler = 'cluster'", f"recipe = '{private}'"):
        files = [("file", ("t.csv", TABLE)), ("file", ("t.toml", f"version = 1\n{line}\n"))]
        response = visitor.post("/tables", files=files)
        assert (response.status_code, 'In the recipe "t.toml"' in response.text) == (400, True)
    table = visitor.open(str(private), TABLE)
    assert "confidential" not in visitor.text("table")
    assert visitor.code("weights", "command") == "loadstone weights private.csv"
    for path in ("/static/%2e%2e/app.py", f"{table}/files/..%2f..%2fapp.py", f"{table}/weights/charts/weights.py"):
        assert visitor.get(path).status_code == 404


@pytest.mark.parametrize(
    "change",
    [
        *("structure=table.csv", "add:structure=table.csv", "recipe=a.toml", "save_recipe=a.toml", "add:scheduler=x"),
        *("structure-sheet=table.csv", "x:scheduler=cluster", "column:structure:Urban=a.csv", "correct=B2=1"),
        *("scheduler=cluster", "output=report.html", "data=table.csv", "names=a", "encoding=zlib", "scheme=best"),
        *("n_components=0", "n_components=two", "variance=nan", "seed=-1", "role:Urban=king", "range=C"),
        *("cell:A0=1", "cell:ZZZ1=1", "cell:B9999=1", "without:0=Atlantis", "name:x=y", "without:=Ohio"),
        pytest.param("sheet=" + "x" * 2000, id="a long text"),
    ],
)
def test_an_unknown_change_is_refused_and_changes_nothing(visitor, change):
    visitor.open(example="states")
    assert visitor.choose(change, status=400)
    assert visitor.code("components", "command") == "loadstone pca states.csv"


def test_the_limits_are_stated_and_kept(visitor, monkeypatch):
    assert "up to 20 MB and 1,000 columns, and makes up to 10,000 draws" in visitor.get("/").text
    visitor.open(example="states")
    assert "up to 10,000 draws" in visitor.choose("draws=10001", status=400)
    monkeypatch.setattr(limits, "MARKS", 2)
    visitor.choose("cell:B2=1", "cell:B3=1")
    assert "up to 2 changes" in visitor.choose("cell:B4=1", status=400)

    def refusal(name, content):
        response = visitor.send_file(name, content)
        assert response.status_code == 413
        return response.text

    assert "up to 20 MB" in refusal("big.csv", bytes(limits.UPLOAD_BYTES + 1))
    assert "up to 20 MB" in refusal("bigger.csv", bytes(limits.UPLOAD_BYTES + 100_000))
    assert "up to 1,000 columns" in refusal("wide.csv", b"\n".join([b",".join([b"1"] * 1001)] * 1001))
    assert "5,000,000 cells" in refusal("long.csv", b"a,b,c,d,e\n" + b"1,5,3,8,2\n7,2,9,4,4\n3,3,1,6,9\n" * 430_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    assert "unpacks to more than 2 MB" in refusal("packed.csv.gz", gzip.compress(TABLE * 60_000))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_001))
    assert "unpacks to more than 2 MB" in refusal("packed.xlsx", packed.getvalue())
    assert visitor.post("/tables", content=iter([b"example=states"])).status_code == 411


def test_a_table_too_wide_the_other_way_up_can_be_turned_back(visitor):
    visitor.open("long.csv", b"n,a,b\n" + b"".join(b"r%d,%d,%d\n" % (i, i * i % 97, i**3 % 89) for i in range(1100)))
    visitor.choose("transpose=yes")
    assert "up to 1,000 columns" in visitor.text("table")
    visitor.choose("transpose=")
    assert "Read 1,100 rows" in visitor.text("table")


@pytest.mark.parametrize("content", [b"", b"\x00\xff" * 50, b"PK\x03\x04", b"\x1f\x8bx", b"PAR1\x00" * 9, b"a\n", b'"'])
def test_a_file_that_is_no_table_gets_a_sentence(visitor, content):
    response = visitor.send_file("odd.xlsx", content)
    assert (response.status_code, response.text[-1]) == (400, ".")
    assert "odd.xlsx" not in visitor.get("/").text


def test_old_tables_and_their_results_are_let_go(visit, monkeypatch):
    results = weakref.WeakValueDictionary()

    def watched(data, **options):
        results[data.name] = result = loadstone.weigh(data, **options)
        return result

    monkeypatch.setitem(work.VERBS, "weights", watched)
    visitor, tables = visit(), []
    for k in range(limits.TABLES_PER_BROWSER + 1):
        tables.append(visitor.open(f"{k}.csv", TABLE))
        visitor.view("weights")
    assert "holds up to 8 tables" in visitor.get(f"{tables[0]}/table").text
    assert visitor.get(f"{tables[1]}/table").status_code == 200
    assert "8.csv" in results
    visitor.post(f"{tables[-1]}/close")
    gc.collect()
    assert not {"0.csv", "8.csv"} & set(results)

    monkeypatch.setattr(limits, "TABLES", limits.TABLES_PER_BROWSER)
    for _ in range(2):
        visit().open(example="states")
    assert visitor.get(f"{tables[2]}/table").status_code == 404


def test_a_busy_port(monkeypatch):
    with server.listen(0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is busy" in run("serve", "--port", port, "--no-browser", code=1).stderr
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as other:
            assert other.getsockname()[1] != port


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_command_listens_on_loopback_and_leaves_no_files(tmp_path, name):
    command = [sys.executable, "-m", "loadstone", "serve", "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}, text=True, **pipes) as process:
        try:
            address = process.stdout.readline().split()[-1]
            assert httpx.get(address, trust_env=False, timeout=60).status_code == 200
            assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            (folder,) = tmp_path.iterdir()
            (folder / "half-written.xlsx").touch()
            process.send_signal(getattr(signal, name))
            assert process.wait(60) == 0
        finally:
            process.kill()
        assert process.stderr.read() == ""
    assert list(tmp_path.iterdir()) == []
