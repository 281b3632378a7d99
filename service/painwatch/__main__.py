from painwatch.cli.main import app

app(prog_name="painwatch")
