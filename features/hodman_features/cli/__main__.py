from hodman_features.cli.main import main

main()
