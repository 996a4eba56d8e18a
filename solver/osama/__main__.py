"""Where the `osama` command begins."""

import signal


def main() -> None:
    """Until the command is loaded there is nothing to tidy up, so Ctrl-C just ends it."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from osama import cli

    signal.signal(signal.SIGINT, usual)
    cli.main()


if __name__ == "__main__":
    main()
