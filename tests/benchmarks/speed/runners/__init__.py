"""One process for each system. Those of other systems import nothing of ours."""
