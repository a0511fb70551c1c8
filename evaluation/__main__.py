from evaluation.command import main

main()
