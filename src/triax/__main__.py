from triax.cli.main import main

main()
