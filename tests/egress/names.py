from ipaddress import ip_address


class Names(dict):
    """Stands in for DNS: maps a name to its addresses, and records what it is asked."""

    def __init__(self):
        self.asked = []

    async def resolve(self, host):
        self.asked.append(host)
        if host not in self:
            raise OSError("No such name")
        return [ip_address(address) for address in self[host]]
