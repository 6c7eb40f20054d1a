"""The dashboard's setting, in Chromium."""


def test_the_dashboard_connects_and_disconnects(cluster, dashboard):
    app = dashboard()
    app.go("Corpus")
    app.reads("cluster", "This machine")
    for address, words in [
        ("pigeon://<b>", "pigeon://<b>: is not"),
        (cluster.address, "2 workers"),
    ]:
        app.page.get_by_label("Dask scheduler").fill(address)
        app.press("Connect")
        app.reads("cluster", words)
    app.until(lambda: any(cluster.client.has_what().values()))
    app.press("Disconnect")
    app.reads("cluster", "This machine")
