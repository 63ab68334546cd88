"""JSON Schemas and Pydantic models: checking a schema, and validating data against it."""
