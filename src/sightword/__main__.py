from sightword.cli import main

main()
