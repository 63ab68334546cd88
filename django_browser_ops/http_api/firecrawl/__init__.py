"""Version 2 of Firecrawl's protocol, on the public calls."""
