"""The `painwatch` command. Each command imports what it needs when it runs, to start fast."""
