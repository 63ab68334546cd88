"""The app over HTTP: Firecrawl's protocol and MCP, for whoever holds an API key."""
