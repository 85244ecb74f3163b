from inkgate.cli.main import main

main()
