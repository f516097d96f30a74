"""Every setting, with its default, its limits and the sentence that describes it."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

FORMAT_VERSION = 1

Pace: TypeAlias = Literal["careful", "normal", "max"]
Obstacles: TypeAlias = Literal["stop", "around", "tight", "clear"]


# Not empty, and not a slash, which the server would take for its own command.
_PREFIX = r"^[^\s/]{1,8}$"
# One line that begins with a command's name. No release takes more than 256 characters from everyone.
_Command: TypeAlias = Annotated[str, Meta(pattern=r"\A *+/?[^\s/][^\x00-\x1f]*\Z", max_length=256)]
_HostName: TypeAlias = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.-]{1,253}\Z")]


def _about(
    description: str,
    low: int | None = None,
    high: int | None = None,
    *,
    everyday: bool = False,
    secret: bool = False,
) -> Meta:
    """`everyday` keys can be changed with the `set` command. No message quotes a `secret` one."""
    return Meta(description=description, ge=low, le=high, extra={"everyday": everyday, "secret": secret})


class ServerSettings(Struct):
    game_version: Annotated[str, _about("The game's version. Empty asks the server.")] = ""
    view_distance: Annotated[int, _about("How many chunks around it the bot asks for.", 2, 32)] = 8
    reconnect: Annotated[bool, _about("Join again after a restart or a lost connection.")] = True
    accept_code_of_conduct: Annotated[bool, _about("Accept the server's code of conduct, once read.")] = False
    on_join: Annotated[
        tuple[_Command, ...],
        _about("Server commands to run after joining and when back in a lobby, in order.", secret=True),
    ] = ()


class AccountSettings(Struct):
    name: Annotated[str, _about("The bot's name on offline-mode servers.")] = "Hodman"
    login: Annotated[str, _about("An account from `hodman login`. Empty joins offline.")] = ""
    application_id: Annotated[str, _about("Your approved Azure application's id, for `hodman login`.")] = ""
    service_url: Annotated[str, _about("An authlib-injector style service to use in place of Mojang's.")] = ""


class ChatSettings(Struct):
    owners: Annotated[tuple[str, ...], _about("Players who may use every command.")] = ()
    share: Annotated[bool, _about("Give everyone a trusted player's rights, until `share off`.")] = False
    prefix: Annotated[
        str, _about("What a command begins with in public chat.", everyday=True), Meta(pattern=_PREFIX)
    ] = "!"
    format: Annotated[str, _about("How chat looks where it is system text, such as '<{name}> {text}'.")] = ""
    public_coordinates: Annotated[
        bool, _about("Allow coordinates in replies where the server has no whispers.", everyday=True)
    ] = False


class BuildSettings(Struct):
    pace: Annotated[
        Pace, _about("Five blocks a second, one a tick, or as fast as the server confirms.", everyday=True)
    ] = "normal"
    obstacles: Annotated[Obstacles, _about("What to do about blocks in the way.", everyday=True)] = "around"
    scaffold: Annotated[str, _about("The block to climb on. Empty takes the cheapest.", everyday=True)] = ""
    support: Annotated[
        str,
        _about("A block to leave under carpets and sand over air. Empty leaves those out.", everyday=True),
    ] = ""
    contents: Annotated[
        Literal["working", "all", "none"],
        _about("Which containers to fill: those that a machine needs, all or none.", everyday=True),
    ] = "working"
    foundation: Annotated[
        str, _about("A block that carries the walls down to solid ground. Empty builds none.", everyday=True)
    ] = ""
    resume: Annotated[bool, _about("Carry on unprompted after a disconnect or a restart.", everyday=True)] = (
        True
    )


class SurvivalSettings(Struct):
    defend: Annotated[
        bool,
        _about("Wear armour, fight, take shelter and light the site. Off, it only flees.", everyday=True),
    ] = True


class SchematicSettings(Struct):
    folders: Annotated[
        tuple[str, ...], _about("Where to look for schematics, in place of the game's folder.")
    ] = ()
    max_file_mb: Annotated[int, _about("The largest file, in megabytes.", 1, 4096)] = 32
    max_unpacked_mb: Annotated[int, _about("The most that a file may unpack to, in megabytes.", 1, 16384)] = (
        256
    )
    max_side: Annotated[int, _about("The longest side, in blocks.", 1, 65535)] = 4096
    max_cells: Annotated[int, _about("The most cells in a schematic's box.", 1, 2_000_000_000)] = 64_000_000
    max_regions: Annotated[int, _about("The most regions.", 1, 65535)] = 256
    max_states: Annotated[int, _about("The most distinct block states.", 1, 65535)] = 65535
    max_depth: Annotated[int, _about("The deepest nesting of NBT.", 8, 512)] = 512


class MultiblockSettings(Struct):
    unformed_ticks: Annotated[int, _about("Ticks between checks of an unformed multiblock.", 5, 100)] = 10
    formed_ticks: Annotated[int, _about("Ticks between checks of a formed multiblock.", 5, 100)] = 20
    threads: Annotated[int, _about("How many checks run at once.", 1, 16)] = 4
    checks_a_tick: Annotated[int, _about("The most checks that start in one tick.", 1, 512)] = 128


class EffectSettings(Struct):
    particles: Annotated[
        int, _about("The most particles alive for a client on the proxy or relay.", 100, 16000, everyday=True)
    ] = 6000
    commands: Annotated[
        bool, _about("Show effects through /particle and /bossbar where the bot may.", everyday=True)
    ] = True


class ProxySettings(Struct):
    bind: Annotated[str, _about("The address that the proxy and the relay listen on.")] = "127.0.0.1"


class WebSettings(Struct):
    hosts: Annotated[
        tuple[_HostName, ...], _about("Names other than localhost by which a tunnel reaches the page.")
    ] = ()


class NotifySettings(Struct):
    urls: Annotated[
        tuple[str, ...],
        _about("Apprise addresses that get endings, waits, deaths and lost connections.", secret=True),
    ] = ()
    coordinates: Annotated[bool, _about("Allow coordinates in notifications.")] = False


class FeatureSettings(Struct):
    disabled: Annotated[tuple[str, ...], _about("Features that are not to be loaded, by name.")] = ()


class Settings(Struct):
    server: ServerSettings = field(default_factory=ServerSettings)
    account: AccountSettings = field(default_factory=AccountSettings)
    chat: ChatSettings = field(default_factory=ChatSettings)
    build: BuildSettings = field(default_factory=BuildSettings)
    survival: SurvivalSettings = field(default_factory=SurvivalSettings)
    schematics: SchematicSettings = field(default_factory=SchematicSettings)
    multiblocks: MultiblockSettings = field(default_factory=MultiblockSettings)
    effects: EffectSettings = field(default_factory=EffectSettings)
    proxy: ProxySettings = field(default_factory=ProxySettings)
    web: WebSettings = field(default_factory=WebSettings)
    notify: NotifySettings = field(default_factory=NotifySettings)
    features: FeatureSettings = field(default_factory=FeatureSettings)
    # A free table for each plugin: [plugins.<name>].
    plugins: dict[str, dict[str, Any]] = field(default_factory=dict)
