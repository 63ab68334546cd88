"""The only way out of a session: its gate, and the switch that holds the gate open."""
