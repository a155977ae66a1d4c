from mfdmatch.cli import main

main()
