from burstlm.cli.app import main

main()
