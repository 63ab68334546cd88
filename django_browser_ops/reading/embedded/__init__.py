"""What a page says about itself to machines: JSON-LD, microdata, RDFa and meta tags."""
