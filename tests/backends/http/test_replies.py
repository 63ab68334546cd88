"""The fetcher reads the replies that Chromium reads, and takes no broken one for whole."""

import gzip
import io
import zlib

import brotli
import pytest

from django_browser_ops.backends.http.bodies import Body, zstd
from django_browser_ops.backends.http.replies import BadReply, Reply
from django_browser_ops.errors import NavigationFailed

PAGE = b"<p>Sencha"
OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def packed(name, body):
    return OK + b"Content-Encoding: %s\r\n\r\n" % name + body


def named_gzip():
    with gzip.GzipFile("page.html", "wb", fileobj=(file := io.BytesIO())) as packer:
        packer.write(PAGE)
    return file.getvalue()


ODD = {
    "space before colon": OK
    + b"X-Frame-Options : DENY\r\nContent-Length : 9\r\n\r\n"
    + PAGE
    + b"!",
    "no colon": OK + b"Warning something\r\nBad Name: 1\r\n: 2\r\n\r\n" + PAGE,
    "folded": OK + b"X: a\r\n b\x01\r\n\r\n" + PAGE,
    "bare line feeds": b"\r\nHTTP/1.0 200\nX: y\n\n" + PAGE,
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + b"\r\n" + PAGE,
    "same length twice": OK + b"Content-Length: 9\r\n" * 2 + b"\r\n" + PAGE,
    "no number as length": OK + b"Content-Length: many\r\n\r\n" + PAGE,
    "identity": OK + b"Transfer-Encoding: identity\r\n\r\n" + PAGE,
    "odd chunks": CHUNKED + b"3 \r\n<p>\r\n6;a=b\nSencha\n0\r\nX: y\r\n\r\n",
    "br": packed(b"br", brotli.compress(PAGE)),
    "zstd": packed(b"zstd", zstd.compress(PAGE[:3]) + zstd.compress(PAGE[3:])),
    "zlib": packed(b"deflate", zlib.compress(PAGE)),
    "raw deflate": packed(b"deflate", zlib.compress(PAGE, wbits=-15)),
    "gzip with no trailer": packed(b"gzip", named_gzip()[:-8]),
    "gzip with a wrong one": packed(b"gzip", gzip.compress(PAGE)[:-8] + bytes(12)),
    "two layers": packed(b"gzip, br", brotli.compress(gzip.compress(PAGE))),
}
BROKEN = {
    "cut chunk": CHUNKED + b"9\r\n<p>",
    "no last chunk": CHUNKED + b"3\r\n<p>\r\n",
    "no size": CHUNKED + b"-3\r\n<p>\r\n0\r\n\r\n",
    "two lengths": OK + b"Content-Length: 3\r\nContent-Length: 9\r\n\r\n" + PAGE,
    "cut br": packed(b"br", brotli.compress(PAGE)[:-3]),
    "cut zstd": packed(b"zstd", zstd.compress(PAGE)[:-3]),
    "cut gzip header": packed(b"gzip", named_gzip()[:14]),
    "empty blocks": packed(
        b"deflate, gzip",
        gzip.compress(b"\0\0\0\xff\xff" * 400_000 + zlib.compress(PAGE, wbits=-15)),
    ),
    "empty frames": packed(b"zstd", zstd.compress(b"") * 10_001),
}


def body_of(answer, size):
    source = io.BytesIO(answer)
    reply = Reply(lambda: source.read(size))
    packing = dict(reply.headers).get("content-encoding", "")
    return Body(reply.chunks(), content_encoding=packing).whole(10**7)


@pytest.mark.parametrize("name", ODD)
def test_an_odd_reply_is_read_however_it_arrives(name):
    assert body_of(ODD[name], 1) == body_of(ODD[name], 1_000) == PAGE


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_reply_is_refused(name):
    with pytest.raises((BadReply, NavigationFailed)):
        body_of(BROKEN[name], 1_000)


@pytest.mark.parametrize(
    ("name", "pack"), [(b"gzip", gzip.compress), (b"br", brotli.compress), (b"zstd", zstd.compress)]
)
def test_a_body_of_many_pieces_is_whole(name, pack):
    assert body_of(packed(name, pack(PAGE * 200_000)), 50) == PAGE * 200_000


def test_the_outer_layer_is_not_unpacked_past_the_end_of_the_inner():
    cut_at_its_end = gzip.compress(zlib.compress(PAGE) + bytes(3_000_000))[:-20]
    assert body_of(packed(b"deflate, gzip", cut_at_its_end), 10**6) == PAGE


def test_a_gzip_header_is_found_in_a_large_first_piece():
    stored = gzip.compress(PAGE * 50_000, compresslevel=0)
    assert Body(iter([stored]), content_encoding="gzip").whole(10**7) == PAGE * 50_000
