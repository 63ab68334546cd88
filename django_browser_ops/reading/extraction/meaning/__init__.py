"""What a schema's property asks for, judged by its name and description."""
