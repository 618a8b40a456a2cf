from tools.core.config import Config


def test_a_config_in_a_hidden_folder_saves_reports_in_the_users_documents(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "data"))

    def folders(config, **table):
        found = Config(tmp_path / config / "sourcebrief.toml", table)
        assert found.reports == found.report_folders[0]
        return [each.relative_to(tmp_path).as_posix() for each in found.report_folders]

    assert folders("xdg/sourcebrief") == ["documents/Sourcebrief", "xdg/sourcebrief/reports"]
    assert folders("data/sourcebrief/demo") == ["documents/Sourcebrief/demo", "data/sourcebrief/demo/reports"]
    assert folders("xdg/sourcebrief", reports="reports") == ["xdg/sourcebrief/reports"]
    assert folders("project") == ["project/reports"]
