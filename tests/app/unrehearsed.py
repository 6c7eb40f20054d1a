"""The command line, with a classroom that starts at once. test_visitors.py tests the rehearsal."""

from auddash import cli, hosting

if __name__ == "__main__":
    hosting.rehearse = lambda material, progress: None
    cli.main()
