"""One leased request in, one result out, through a backend."""
