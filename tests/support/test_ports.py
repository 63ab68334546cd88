from tests.support.ports import free_port
from tests.support.site import Site


def test_no_port_is_given_twice():
    with Site() as site, Site("127.0.0.2") as other:
        ports = [site.port, other.port, *(free_port() for _ in range(1_000))]
    assert len(set(ports)) == len(ports)
