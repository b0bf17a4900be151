"""Finds secrets that no name marks: by their place in a URL, a command or a call, or by their own shape."""

import re
from collections.abc import Callable, Iterator

from analyzer.secrets.names import Secrecy, is_secret, looks_made_up
from analyzer.secrets.pairs import JOINT, VALUE, Places, Span, argument_after, compiled, places_of

_LITERAL = r"""(?:'[^'\n]{0,400}+'|"[^"\n]{0,400}+")"""
_NO_KEYS_END = "".join(f"(?<!END {kind}PRIVATE KEY-----)" for kind in ("", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "))
_FLAGS = r"(?: -C \d{1,2}| -\w{1,9}+){0,6}"
# Each pattern is tried where one of its words starts, and its last group that matches is the secret.
SHAPES = (
    (("://",), r"""://[^\s:/@]{0,200}+:(?!\d{1,5}[/;,?])([^\s"']{1,200}?)@(?![^\s/@;?,]{0,100}+@)"""),
    (("://",), r"""://(?<=http://)(\w{20,200}+)@|://(?<=https://)(\w{20,200}+)@"""),
    # Hadoop and Hive cut a job's name short, and with it the rest of a URL.
    (("://",), r"""://[\w.-]{1,200}+:(?!port\b)(?=\d{0,9}+[A-Za-z])([\w+/]{1,200}+)(?=\.\.\.|\n|\Z)"""),
    (("jdbc:oracle:",), r"""(?i)jdbc:oracle:\w{1,8}:[^\s/@:]{1,100}+/("[^"\n]{1,200}+"|[^\s@]{1,200}+)"""),
    (
        ("sqlplus", "sqlldr", "expdp", "impdp", "userid=", "rman target"),
        r"""(?i)(?:\w{4,7}(?:['", ]{1,4}(?:-\w{1,9}|target)){0,4}['", ]{1,4}|userid=['"]?)"""
        r"""\w{1,60}+/"?([^\s@,'"\]]{1,200}+)""",
    ),
    # Oracle's older tools have names that other things have too, so a parameter or the command's end must follow.
    (
        ("exp ", "imp ", "exp'", "imp'", 'exp"', 'imp"'),
        r"""(?<![\w.-])\w{3}['", ]{1,4}\w{1,60}+/"?([^\s@,'"\]/]{1,200}+)"""
        r"""(?=@|['", ]{1,4}\w{1,20}=|['"\];]{0,2}\r?(?:\n|\Z))""",
    ),
    # With -b the password follows the file and the user. With -n there is no file.
    (
        ("htpasswd ",),
        rf"htpasswd(?={_FLAGS} -\w{{0,8}}b)(?:(?={_FLAGS} -\w{{0,8}}n){_FLAGS}+|{_FLAGS}+ \S{{1,400}}+)"
        rf" \S{{1,200}}+ {VALUE}",
    ),
    # JDBC's own order, which Pig's DBStorage and Hive's dboutput keep: URL, user, password.
    (
        ("jdbc:",),
        rf"""jdbc:[^\s'"]{{1,400}}+['"]\s{{0,80}},\s{{0,80}}{_LITERAL}\s{{0,80}},\s{{0,80}}"""
        rf"""(?=['"])(?!.(?i:insert|update) ){VALUE}""",
    ),
    (
        ("identified",),
        rf"(?i)identified\s{{1,80}}(?:with \S{{1,60}} (?:by|as)|by(?: password| values)?)\s{{1,80}}"
        rf"(?!the |an? ){VALUE}",
    ),
    (("encrypted by",), rf"""(?i)encrypted by (?=['"]){VALUE}"""),
    (("!connect ",), rf"!connect \S{{1,999}}+ \S{{1,100}}+ {VALUE}"),
    (("credential create",), rf"credential create [^\n]{{0,400}}?-value {VALUE}"),
    # What a shell feeds to a program that asks for a password, or writes to a file for one.
    (
        ("echo ", "printf "),
        r"""\w{4,6} (?:-[ne] |['"]%s(?:\\n)?['"] )?['"]?([^\n|>]{1,200}?)['"]? ?(?:\| ?(?:\S{0,40}/)?"""
        r"""(?:kinit|sudo -S|chpasswd|[^\n|]{0,200}?-stdin)\b"""
        r"""|[>|][^\n|;]{0,200}?[./_](?:password|passwd|pwd?)(?![\w/]))""",
    ),
    (("kinit",), rf"kinit[^\n<|;]{{0,200}}+<<< ?{VALUE}"),
    (("password for ",), rf"""(?i)password for \S{{1,300}}+ ?= ?(?=['"]){VALUE}"""),
    (("password for ",), r"(?:P|(?<=Enter )p)assword for \S{1,300}: (\S{1,200}+)\r?(?:\n|\Z)"),
    # A user and a password, as a call's two arguments.
    (
        ("auth", "login(", "credential"),
        rf"""(?i)(?:auth(?:entication|\s?=\s?)?|login|credentials?)\( ?{_LITERAL}, ?(?=['"]){VALUE}""",
    ),
    # A login with no scheme before it: a proxy's, and a line of .pgpass.
    (("proxy=",), r"""(?i)proxy=['"]?[\w.-]{1,100}+:(?!//)([^\s'"]{1,200})@"""),
    ((":5432:",), r""":5432:[\w*-]{1,63}+:[\w*.@-]{1,63}+:([^\s'"]{1,200}+)"""),
    (("?code=", "&code="), r".code=([\w%/+=-]{20,200}+)"),
    (("--user",), r"""--user[ =]['"]?[\w.@-]{1,100}+:([^\s'"]{1,200}+)"""),
    (
        ("smb", "rpcclient", "net ads", "net rpc", "cifs"),
        r"""[^\n|;]{0,400}?[\s'",](?:-U|--user=?|user(?:name)?=)[\s'",]{0,4}+[^\s%'"]{1,100}+%([^\s'"]{1,200}+)""",
    ),
    (("lftp",), r"""lftp[^\n|;]{0,400}?\s-u ?['"]?[^\s,]{1,100}+,([^\s'"]{1,200}+)"""),
    # Teradata's and Db2's
    ((".logon ",), r"(?i)\.logon [^\s,]{1,300}+, ?([^\s;,]{1,200}+)"),
    (("connect to ",), rf"(?i)connect to \S{{1,100}}+ user \S{{1,100}}+ using {VALUE}"),
    (("password(",), rf"""(?i)password\( ?(?=['"]){VALUE}"""),
    (("digest:",), r"""digest:[^\s:,]{1,100}+:([^\s,"'<]{1,200}+)"""),
    (
        ("authorization", "cookie"),
        r"""(?i)(?:(?<![.\w])authorization|(?<=header\.)authorization|cookie)["']?[ \t]?[:=][ \t]{0,8}+["'\[]{0,2}+"""
        r"""(?:(?:basic|bearer|negotiate|token|ntlm|sharedkey|aws|apikey) ([^\s"'\]]++)"""
        r"""|(?=[^\s"']{0,60}[\d=]|digest |oauth )((?:[^\r\n"']|(?<==)"[^"\n]{0,999}+")++))""",
    ),
    (("bearer ", "negotiate "), r"(?i)\w{6,9} (?=[\w.~+/=-]{0,60}\d)([\w.~+/=-]{6,}+)"),
    # A line of the body can stand behind a logger's prefix; without an end, the body is what looks like one.
    (
        ("private key",),
        r"(?<=[A-Z] )PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[rn]){0,80}+((?:[^-]|-(?!----)){1,12000}+)(?=-----END)"
        rf"|{_NO_KEYS_END}((?:(?:\s|\\[rn]){{0,80}}+[A-Za-z\d+/=*]{{6,}}+(?![^\s\\\"']))++))",
    ),
    # What -Dsun.security.krb5.debug prints of a key or a ticket.
    (("(hex",), r"\(hex(?: dump)?\) ?= ?\s{0,9}((?:[0-9A-F]{4}: [^\n]{1,90}+\s{0,4}?\n?)++)"),
    # Prefixes that the issuers publish so that scanners can find their keys.
    (("akia", "asia"), r"\b(A[KS]IA[A-Z0-9]{16})\b"),
    (("eyj",), r"\b(eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*+){1,3})"),
    (
        ("ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xox", "aiza", "ya29.", "sk_live_", "hvs.", "dapi"),
        r"\b((?:gh[pos]_|github_pat_|glpat-|xox[abprs]-|AIza|ya29\.|sk_live_|hvs\.|dapi(?=[0-9a-f]{32}))[\w.-]{16,}+)",
    ),
    (("sk-proj-", "sk-svcacct-", "sk-admin-", "sk-ant-"), r"(?<![\w-])(sk-[a-z]{3,7}-[\w-]{16,}+)"),
    (("hooks.slack.com/",), r"hooks\.slack\.com/\w{1,20}/([\w/]{1,200}+)"),
)
# Clients whose flag for a password is one letter.
_CLIENTS = {"beeline": "p", "jdbc:hive2": "p", "mysql": "p", "mariadb": "p", "sshpass": "p", "mongo": "p", "cqlsh": "p"}
_CLIENTS |= {"docker login": "p", "az login": "p", "hdbsql": "p", "7z ": "p", "redis-cli": "a", "openssl": "k"}
_CLIENTS |= dict.fromkeys(("sqlcmd", "isql", "bcp ", "zip -"), "P")
_CLIENTS |= dict.fromkeys(("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "vsql"), "w")
_ATTACHING = ("mysql", "mariadb", "sshpass", "7z ", "sqlcmd", "isql", "bcp ")
# To the end of the command, which goes on after a backslash, or over lines that hold one argument each.
COMMAND = r"""(?:[^\n|&;]|[;&](?![ &])|(?<=\\)\n|\n(?=[ \t]{1,80}+(?!at )|\S{1,400}+\r?\n)){0,1000}+"""
_KERBEROS_SERVICES = r"hdfs|yarn|mapred|hadoop|hive|hbase|zookeeper|kafka|spark|oozie|HTTP|host|krbtgt|nn|dn|rm|nm|jhs"


def unnamed_secrets(text: str, places: Places) -> Iterator[Span]:
    for words, pattern in {shape for word in places for shape in _SHAPES_OF.get(word, ())}:
        done = 0
        for place in places_of(words, places):
            if place >= done and (found := compiled(pattern).match(text, place)):
                done = found.end()
                yield found.span(found.lastindex or 0)
    for word in filter(_FINDERS.__contains__, places):
        for place in places[word]:
            yield from _FINDERS[word](text, place, word)


def _client_password(text: str, place: int, client: str) -> Iterator[Span]:
    if text.startswith(("://", "."), place + len(client)) and client != "jdbc:hive2":
        return
    for flag in compiled(rf"""(?<=[\s'",>])-{_CLIENTS[client]}""").finditer(text, place, _command_end(text, place)):
        if text[flag.end() : flag.end() + 1] in tuple(" \t\r\n,<") or text.startswith(("',", '",'), flag.end()):
            yield from _after_flag(Secrecy.PASSWORD, text, flag.start())
        elif client in _ATTACHING and (attached := compiled(VALUE).match(text, flag.end())):
            yield attached.span(attached.lastindex or 0)


def _any_password(text: str, place: int, _: str) -> Iterator[Span]:
    """`-p` means many things, so only the value can tell."""
    is_flag = not text[place + 2 : place + 3].isalnum() and text[place - 1 : place] in " \t\n'\",>"
    if is_flag and not text.endswith(("mkdir ", "cp "), 0, place):
        yield from _after_flag(Secrecy.POSSIBLE, text, place)


def _after_flag(secrecy: Secrecy, text: str, place: int) -> Iterator[Span]:
    before = text[max(0, place - 200) : place].rpartition("\n")[2]
    joint = compiled(JOINT).match(text, place)
    if joint and joint.start("joint") == place + 2 and (span := argument_after(secrecy, before, joint)):
        yield span


def _curl_login(text: str, place: int, _: str) -> Iterator[Span]:
    login = compiled(r"""[\s'"](?:-[uU]|--(?:proxy-)?user)[\s='",]{0,40}+[^\s:'"]{0,100}+:([^\s'"]{1,200}+)""")
    return (found.span(1) for found in login.finditer(text, place, _command_end(text, place)))


def _command_end(text: str, place: int) -> int:
    command = compiled(COMMAND).match(text, place)
    return command.end() if command else place


def _oracle_login(text: str, place: int, _: str) -> Iterator[Span]:
    """`scott/tiger@orcl`, which must be told from a Kerberos principal, a path and an image's digest."""
    before = text[max(0, place - 120) : place]
    login = "/" in before[-62:] and re.search(r"(?<![\w/.:$-])([A-Za-z][\w$#]{0,40})/([!-.0-9;-?A-~]{1,60})\Z", before)
    target = login and compiled(r"(?!sha256:)[\w/(\[][\w.-]{0,99}").match(text, place + 1)
    if login and target:
        is_principal = target[0].isupper() or re.fullmatch(_KERBEROS_SERVICES, login[1])
        is_host = re.fullmatch(r"_HOST|[\w-]{1,63}(?:\.[\w-]{1,63}){2,9}", login[2])
        if not is_host and (looks_made_up(login[2]) or not is_principal):
            yield place - len(login[2]), place


def _go_login(text: str, place: int, _: str) -> Iterator[Span]:
    """`user:password@tcp(host)/database`"""
    if login := re.search(r"""\w:(?!//)([^\s'"]{1,200})\Z""", text[max(0, place - 202) : place]):
        yield place - len(login[1]), place


def _cipher_key(text: str, place: int, _: str) -> Iterator[Span]:
    """The literals after a call's first argument, as in `aes_encrypt(column, 'key')`."""
    call = compiled(r"\w{1,20} ?\(").match(text, place)
    depth, is_first = 1, True
    for token in compiled(rf"{_LITERAL}|[(),]").finditer(text, call.end(), call.end() + 600) if call else ():
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        is_first = is_first and (token[0], depth) != (",", 1)
        if depth == 0:
            return
        if not is_first and is_secret(Secrecy.SECRET, token[0][1:-1]):
            yield token.start() + 1, token.end() - 1


def _literal_after_a_cut(text: str, place: int, _: str) -> Iterator[Span]:
    """Hive names a job after the two ends of its query. The word that marked a secret may have been between them."""
    if tail := compiled(r"""\.{3}(?![. ])(?=[^\n]{0,60}['"])[^\n]{1,60}""").match(text, place):
        literals = compiled(r"""(?:(?<=\.{3})|(?<=['"]))(?!\.)[^\s'"]{6,60}+(?=['"])""")
        for literal in literals.finditer(text, *tail.span()):
            if looks_made_up(literal[0]) and not re.search(r"[(),:]", literal[0]):
                yield literal.span()


_FINDERS: dict[str, Callable[[str, int, str], Iterator[Span]]] = {
    **dict.fromkeys(_CLIENTS, _client_password),
    **dict.fromkeys(("crypt", "hmac"), _cipher_key),
    **dict.fromkeys(("@tcp(", "@tcp4(", "@tcp6(", "@unix(", "@cloudsql("), _go_login),
    "-p": _any_password,
    "...": _literal_after_a_cut,
    "curl": _curl_login,
    "@": _oracle_login,
}
_SHAPES_OF = {word: [shape for shape in SHAPES if word in shape[0]] for words, _ in SHAPES for word in words}
WORDS = {*_SHAPES_OF, *_FINDERS}
