from ontoforum.cli import main

main(prog_name="ontoforum")
