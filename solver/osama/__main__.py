from osama.cli import main

main()
