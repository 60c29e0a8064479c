from tradewind.runner.inside.template import main

if __name__ == "__main__":
    main()
