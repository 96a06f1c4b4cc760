"""The pages that the navigation lists, beside the stations."""

from dataclasses import dataclass

STATION = "station:"


@dataclass(frozen=True)
class PageEntry:
    """`path` names a widget class that takes the desk. It is imported on the first visit."""

    path: str
    icon: str
    key: str
    engineers_only: bool = False


OPERATING = {
    "Plant": PageEntry("oss_desktop.shell.plant_page:PlantPage", "view-grid-outline", "Ctrl+0"),
    "Alarms": PageEntry("oss_desktop.shell.alarms:AlarmsPage", "bell-outline", "Ctrl+L"),
}
ENGINEERING = {
    "Replay": PageEntry("oss_desktop.shell.replay.page:ReplayPage", "history", "Ctrl+R"),
    "Heats": PageEntry("oss_desktop.shell.workbench.page:WorkbenchPage", "table-search", "Ctrl+H"),
    "Train": PageEntry("oss_desktop.shell.wizard.page:WizardPage", "school-outline", "Ctrl+T", True),
    "Models": PageEntry("oss_desktop.shell.models.page:ModelsPage", "cube-outline", "Ctrl+M"),
    "Set-up": PageEntry("oss_desktop.shell.setup.page:SetupPage", "tune-variant", "Ctrl+U", True),
    "Plugins": PageEntry("oss_desktop.shell.plugins_page:PluginsPage", "puzzle-outline", "Ctrl+G"),
}
PAGES = OPERATING | ENGINEERING
