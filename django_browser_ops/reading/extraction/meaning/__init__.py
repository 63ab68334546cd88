"""Works out what a field asks for, such as a price or an author, from its name and description."""
