"""What a person could do on a page, and the identity of an action's target."""
