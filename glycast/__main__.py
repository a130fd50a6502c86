from glycast.cli import main

main(prog_name="glycast")
