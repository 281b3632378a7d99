"""How Painwatch's models are made and measured. Most of it needs the `train` extra."""
