import html
import json
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.parsers import log_lines, read_source
from analyzer.secrets import MASK, mask_lines, mask_path, mask_setting, mask_settings, mask_text
from analyzer.sources import expand
from analyzer.sources.source import JobFilter
from tests.histories import recorded, rewritten
from tests.logs.reading import read
from tests.parsers.reading import facts, rest_replies
from tests.support import DATA, plain_bytes, source_of

SECRET = "Zx81hunter2Qq0Lm77"


@pytest.mark.parametrize(
    "text",
    [
        "jdbc:mysql://db:3306/shop?user=etl&password=%s&ssl=true",
        "jdbc:sqlserver://db;user=etl;Password=%s;database=shop",
        "jdbc:oracle:thin:etl/%s@db:1521:shop",
        "s3a://access:%s@bucket/path",
        "https://store.example.net/logs?sv=1&sig=%s&se=2",
        "-Xmx1g -Djavax.net.ssl.trustStorePassword=%s -Dother=1",
        "-Dfs.s3a.secret.key=%s",
        "AWS_SECRET_ACCESS_KEY=%s",
        'export HADOOP_CREDSTORE_PASSWORD="%s"',
        "sqoop import --username etl --password %s --table orders",
        "beeline -u jdbc:hive2://hive:10000 -n etl -p %s",
        "mysql -uetl -p%s shop",
        "smbclient //files/in -U 'CORP/etl%%%s' -c ls",
        "rpcclient --user=etl%%%s files",
        "lftp -u etl,%s sftp://files",
        ".LOGON warehouse/etl,%s;",
        "db2 connect to shop user etl using %s",
        "vsql -U etl -w %s",
        "tblproperties ('hive.sql.dbcp.password' =\n. . . . . . . .> '%s')",
        "tblproperties ('hive.sql.dbcp.password'\n    > = '%s')",
        "select id, aes_dec......rd, '%s') from t (Stage-1)",
        "create external table......%s') (Stage-1)",
        "curl -u etl:%s http://example.net",
        '{"api_key": "%s", "user": "etl"}',
        "password: %s",
        "Authorization: Bearer %s",
        "CREATE USER etl IDENTIFIED BY '%s'",
        "<name>db.password</name><value>%s</value>",
        "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_the_secret_goes_and_the_rest_stays(text):
    assert mask_text(text % SECRET) == text % MASK


@pytest.mark.parametrize(
    "text",
    [
        "Access denied for user 'etl'@'w1' (using password: YES)",
        "Down to the last merge-pass, with 4 segments left",
        "Submitting tokens for job: job_1700000000000_0001",
        "Token can't be found in cache: Kind: HDFS_DELEGATION_TOKEN, Service: 10.0.0.1:8020",
        "line 22: $PWD:/usr/hdp/${hdp.version}/lib/lzo.jar: bad substitution",
        "sqoop import --password-file /user/etl/pw",
        "hdfs://master:8020/user/etl@EXAMPLE.NET/in",
        'Hive Runtime Error while processing row {"key":{"reducesinkkey0":7}}',
    ],
)
def test_what_a_diagnosis_needs_is_kept(text):
    assert mask_text(text) == text


@pytest.mark.parametrize(
    ("key", "masked"),
    [
        ("javax.jdo.option.ConnectionPassword", True),
        ("fs.s3a.secret.key", True),
        ("fs.s3n.awsSecretAccessKey", True),
        ("fs.azure.account.key.store.blob.core.windows.net", True),
        ("fs.azure.sas.logs.store.blob.core.windows.net", True),
        ("fs.gs.auth.service.account.private.key", True),
        ("fs.s3a.session.token", True),
        ("mapreduce.job.output.key.class", False),
        ("yarn.nodemanager.keytab", False),
        ("hadoop.security.group.mapping.ldap.bind.password.file", False),
    ],
)
def test_a_settings_name_says_whether_it_is_secret(key, masked):
    assert mask_setting(key, SECRET) == (MASK if masked else SECRET)


PLANTED = f"jdbc:mysql://db/shop?password={SECRET}"


def history(encoding):
    def plant(key, value):
        named = key in ("jobName", "error", "diagnostics", "workflowName", "jobQueueName") or value == "BAD_ID"
        return PLANTED if named or value == "SPILLED_RECORDS" else value

    job = recorded("bad-record")
    return job.written(encoding, [rewritten(event, plant) for event in job.events])


def with_name(content, name):
    return content.replace(name.encode(), PLANTED.encode())


INPUTS = {
    "binary history": lambda: history("binary"),
    "JSON history": lambda: history("json"),
    "conf": lambda: f"<configuration><property><name>url</name><value>{PLANTED}</value></property></configuration>",
    "REST job": lambda: with_name(rest_replies("hot-key")["job.json"], "orders by customer"),
    "REST conf": lambda: with_name(rest_replies("hot-key")["conf.json"], "orders by customer"),
    "text printout": lambda: with_name((DATA / "printouts/mapred-job-history.txt").read_bytes(), "clicks per user"),
    "JSON printout": lambda: with_name((DATA / "printouts/mapred-job-history.json").read_bytes(), "clicks per user"),
    "Rumen": lambda: with_name(plain_bytes(DATA / "rumen/shuffle-refused.json.gz"), "clicks per user"),
    "stack trace": lambda: f"java.sql.SQLException: No driver for {PLANTED}\n\tat com.shop.Load.run(Load.java:9)",
    "job's end": lambda: f"Job job_1700000000000_0001 failed with state FAILED due to: no driver for {PLANTED}",
    "command": lambda: f"$ hadoop jar a.jar -Dmapreduce.map.env={PLANTED}\nRunning job: job_1700000000000_0001",
    "counter": lambda: f"Running job: job_1700000000000_0001\nCounters: 1\n\tMine\n\t\t{PLANTED} rows=5\n",
    "history's name": lambda: (
        "Moved to /done/job_1700000000000_0001-1-etl-load+password%3D" + SECRET + "-2-1-1-FAILED-default-1.jhist_tmp"
    ),
}


@pytest.mark.parametrize("name", INPUTS)
def test_no_table_holds_a_planted_secret(name):
    content = INPUTS[name]()
    everything = repr([facts(read(content)), *(log_lines(source_of(content)) or [])])
    assert MASK in everything
    assert SECRET not in everything


FORMS = [
    "fs.azure.account.oauth2.client.secret.files.dfs.core.windows.net=%s",
    "hadoop.zk.auth=%s",
    "export DB_PW=%s",
    "dsn=etl:%s@tcp(db:3306)/shop",
    "mysql://etl:%s@unix(/run/db.sock)/shop",
    "exp scott/%s file=shop.dmp",
    "db.passwort=%s",
    "DB_KENNWORT=%s",
    "senha: %s",
    "-Dapp.contrasena=%s",
    "motDePasse=%s",
    "密码=%s",
    "mot_de_passe=%s",
    "export SF_PASSWORD_PROD='%s'",
    "Server=db;Uid=etl;Pwd=%s;Database=shop",
    "Endpoint=sb://bus/;SharedAccessKeyName=send;SharedAccessKey=%s",
    "https://maps.example.net/find?key=%s&q=1",
    "https://app.example.net/in?ticket=%s",
    "conf.set('fs.s3a.secret.key', '%s')",
    "set fs.s3a.secret.key %s;",
    "SET hivevar:db_pass=%s;",
    "\thive.sql.dbcp.password\t%s",
    "| javax.jdo.option.ConnectionPassword | %s |",
    "{user=etl, password=%s}",
    "Namespace(password='%s', user='etl')",
    "Map(password -> %s, user -> etl)",
    "connecting with password %s to db",
    "db:\n  password: %s\n  user: etl",
    "client_secret: |\n  %s\nuser: etl",
    "[import, --password, %s, --table, t]",
    "['mysql', '-u', 'etl', '-p', '%s']",
    '["load", "--api-key", "%s"]',
    '[\n  "--password",\n  "%s"\n]',
    "sqoop import --password \\\n   %s \\\n   --table t",
    "Sqoop command arguments :\n   --password\n   %s\n   --table",
    "Beeline command arguments :\n   -n\n   etl\n   -p\n   %s",
    "12:00:01,999 INFO Main: --password\n12:00:02,000 INFO Main: %s",
    "oozie.sqoop.args.5=%s\noozie.sqoop.args.1=import\noozie.sqoop.args.4=--password",
    "<arg>--password</arg>\n<arg>%s</arg>",
    "<name>a.password</name>\n  <value>\n    %s\n  </value>",
    "<name>a.password</name><value><![CDATA[%s]]></value>",
    "<value>%s</value>\n<name>a.password</name>",
    '<property name="a.password" value="%s"/>',
    '{"name": "a.password",\n "value": "%s"}',
    "<password>%s</password>",
    "sqlplus -s scott/%s",
    "connect scott/%s@orcl failed",
    "redis-cli -h cache -a %s ping",
    "load.py -u etl -p %s",
    "select aes_decrypt(unbase64(substr(c, 2)), '%s') from t where day = '2026-01-01'",
    "DBStorage('org.Driver', 'jdbc:mysql://db/x', 'etl', '%s', 'insert into t')",
    "ALTER USER etl IDENTIFIED BY %s",
    "addauth digest:etl:%s",
    "!connect jdbc:hive2://hive:10000 etl %s",
    "echo %s | kinit etl",
    "hadoop credential create db.alias -value %s -provider jceks://file/a",
    "TBLPROPERTIES ('password'\n  =\n  '%s')",
    '{"password": ["%s"]}',
    "(db.password,%s)",
    "<name>\n  a.password\n</name>\n<value>%s</value>",
    "user/password: %s",
    "Cookie: %s",
    "X-Auth-Token: %s",
    "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n\tat a.B.c(B.java:1)",
    "-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----\nException in thread",
]
ESCAPES = {
    "none": str,
    "URL": quote_plus,
    "URL twice": lambda text: quote_plus(quote(text)),
    "XML": html.escape,
    "JSON": json.dumps,
    "Java": lambda text: "".join(letter if letter.isalnum() else f"\\u{ord(letter):04x}" for letter in text),
}


@pytest.mark.parametrize("secret", ["Zq01xpw", SECRET])
@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_found_by_its_context(form, secret):
    assert mask_text(form % secret) == form % MASK
    assert list(mask_lines((form % secret).splitlines(keepends=True))) == (form % MASK).splitlines(keepends=True)
    assert mask_text((form % secret).replace("\n", "\r\n")) == (form % MASK).replace("\n", "\r\n")


@pytest.mark.parametrize(
    "form",
    [
        "net ads join -U admin%@",
        "mount -t cifs //files/in /mnt -o user=etl%@",
        "keytool -importkeystore -srcstorepass @ -deststorepass @",
        "unzip -P @ a.zip",
        "7z x -p@ a.7z",
        "sqlcmd -S db -U etl -P@",
        "ldapadd -x -D cn=admin -w @",
        "rman target sys/@",
        "/opt/oracle/bin/imp scott/@",
        "['exp', 'scott/@', 'full=y']",
        "htpasswd -b /etc/users etl @",
        "htpasswd -c -B -C 10 -b users etl '@' && echo done",
        "htpasswd -nbB etl @ > users",
        "dbpasswort=@",
        "motdepasse=@",
        "Contraseña: @",
        "contrasen\u0303a=@",
        "数据库密码\uff1a@\uff0c连接失败",
        "密碼=@",
        "密码是@",
        '{"\\u5bc6\\u7801": "@"}',
        "https://b.example.net/k?X-Amz-Signature=@&a=1",
        "PASSWORD FOR etl = '@'",
        "Enter password for jdbc:hive2://hive:10000: @",
        "%default db_password @",
        "fs.s3a.secret.key @",
        "machine files login etl password @",
        "db:5432:shop:etl:@",
        "kinit etl <<< @",
        "printf '@' | kinit etl",
        'echo -n "@" > /tmp/sqoop.password',
        "echo -n @ | hdfs dfs -put - /user/etl/.password",
        "echo @ | docker login -u etl --password-stdin",
        'new BasicAWSCredentials("id", "@")',
        "HTTPBasicAuth('etl', '@')",
    ],
)
def test_its_place_gives_away_even_a_plain_word(form):
    assert mask_text(form.replace("@", "tiger")) == form.replace("@", MASK)


@pytest.mark.parametrize("escape", ESCAPES)
def test_escapes_hide_no_secret(escape):
    masked = [mask_text(ESCAPES[escape](form % "Zq01xpw")) for form in FORMS]
    assert [text for text in masked if "Zq01" in text or "xpw" in text or mask_text(text) != text] == []


@pytest.mark.parametrize(
    "text",
    [
        "cannot fetch password: java.net.UnknownHostException: vault",
        "Failed to read password: Connection refused",
        "Missing argument for --password\n\tat org.apache.sqoop.Sqoop.run(Sqoop.java:147)",
        "org.apache.hadoop.security.token.SecretManager$InvalidToken: token (HDFS_DELEGATION_TOKEN token 7) is expired",
        "WARN org.apache.hadoop.security.token.Token: Cannot find class for token kind HIVE_DELEGATION_TOKEN",
        "Login failure for hive/node1.example.net@example.net from keytab /etc/hive.keytab",
        "PriviledgedActionException as:etl/edge@EXAMPLE.NET (auth:KERBEROS) cause:java.io.IOException",
        'export PWD="/data/yarn/usercache/etl"',
        'export HADOOP_TOKEN_FILE_LOCATION="/data/container_tokens"',
        "select a.password, count(*) from a join b on a.token = b.token where key = 'Ab12cd34' group by a.password",
        "Unexpected token 'FROM' at line 1",
        "pwd=/srv/yarn/local, Credentials : #Tokens=1",
        "cat: /etc/sqoop/password: Permission denied",
        "mkdir -p Out2026x",
        "hadoop jar tools.jar exp data/in out",
        "select regexp a/b",
        "htpasswd -c /etc/users etl failed",
        "etl@tcp(db:3306)/shop",
        "disk-admin-tool-for-the-whole-cluster",
        "Falha ao obter senha: conexão recusada",
        "Kennwort: java.net.UnknownHostException",
        "resenha=boa",
        "senha.arquivo=/etc/sqoop/senha",
        "密码错误: Access denied",
        "无法获取密码\uff1a连接被拒绝",
        "No password for etl: java.net.UnknownHostException",
        "echo done > /tmp/password/log",
        "Authorization failed: No privilege 'Select' found",
        "Call From w1/10.0.0.1 to hdfs://master:8020 failed",
        "sqoop import --password --table t",
        "insert overwrite tabl......ay = '2026-03-01T00' (Stage-1)",
    ],
)
def test_evidence_beside_a_secrets_word_is_kept(text):
    assert mask_text(text) == text
    assert mask_text(quote_plus(text)) == quote_plus(text)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("hadoop.security.authentication", "kerberos"),
        ("hive.server2.auth", "LDAP"),
        ("fs.azure.account.auth.type.acct.dfs.core.windows.net", "SharedKey"),
        ("fs.s3a.aws.credentials.provider", "com.shop.Keys"),
        ("fs.s3a.bucket.secrets.region", "eu-west-1"),
        ("mapreduce.job.credentials.binary", "/data/container_tokens"),
        ("dfs.namenode.delegation.token.max-lifetime", "604800000"),
        ("hive.conf.hidden.list", "javax.jdo.option.ConnectionPassword,hive.server2.keystore.password"),
        ("mapreduce.partition.keypartitioner.options", "-k1,2"),
    ],
)
def test_an_ordinary_setting_stays(key, value):
    assert mask_setting(key, value) == value


@pytest.mark.parametrize(
    "key",
    [
        "fs.s3a.bucket.b.server-side-encryption.key",
        "fs.s3a.encryption.key",
        "ssl.server.keystore.pass",
        "fs.adl.oauth2.credential",
        "fs.gs.auth.client.secret",
        "fs.gs.encryption.key.hash",
        "fs.azure.account.oauth2.refresh.token.acct.dfs.core.usgovcloudapi.net",
        "kafka.basic.auth.user.info",
        "yarn.resourcemanager.zk-auth",
        "myApp.dbPasswordForProd",
        "app.db.senha",
        "app.数据库密码",
    ],
)
def test_a_secrets_word_counts_anywhere_in_a_name(key):
    assert mask_setting(key, "svc:tiger") == MASK


def test_an_issuers_prefix_gives_a_key_away():
    assert mask_text("rejected sk-proj-" + "aB3_" * 10 + " at once") == f"rejected {MASK} at once"


def test_one_setting_shows_that_another_is_secret():
    settings = {
        "oozie.sqoop.args.10": ("tiger", MASK),
        "oozie.sqoop.args.9": ("--password", "--password"),
        "oozie.sqoop.args.11": ("--table", "--table"),
        "url": ("jdbc:mysql://db/${schema}?password=${x}", f"jdbc:mysql://db/${{schema}}?password={MASK}"),
        "x": ("tiger", MASK),
        "schema": ("shop", "shop"),
        "db.password": (SECRET, MASK),
        "command": (f"load.sh etl {SECRET}", f"load.sh etl {MASK}"),
    }
    values, expected = zip(*settings.values(), strict=True)
    assert mask_settings(list(settings), values) == list(expected) == mask_settings(list(settings), expected)


@pytest.mark.parametrize("before", [3870, 3879, 3950, 3999])
def test_context_reaches_across_a_long_logs_blocks(before):
    def log(secret):
        key = ["-----BEGIN PRIVATE KEY-----", *[secret] * 60, "-----END PRIVATE KEY-----"]
        return ["line"] * before + ["  --password", f"  {secret}", *key] + ["line"] * 4000

    assert list(mask_lines(log(SECRET))) == log(MASK)


def test_a_historys_name_keeps_all_but_the_secret():
    name = "done/job_1700000000000_0001-1700000000001-etl-%2D%2Dpassword+{}-1700000000002-6-2-FAILED-default-1.jhist"
    assert mask_path(name.format("ab%2Dc")) == name.format(MASK)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*FORMS, *"\n '\"=,İ\\+%", "password", "--token"]), max_size=5),
    st.sampled_from(list(ESCAPES)),
)
def test_masking_keeps_the_lines_and_is_done_in_one_go(pieces, escape):
    text = ESCAPES[escape]("".join(pieces).replace("%s", SECRET))
    masked = mask_text(text)
    assert masked.count("\n") == text.count("\n")
    assert mask_text(masked) == masked


def test_a_job_full_of_secrets_leaves_none_in_its_tables_or_names(tmp_path):
    parsed = list(map(read_source, expand([str(DATA / "secrets")], tmp_path, JobFilter())))
    assert [each.outcome for each in parsed] == ["read"] * 3
    assert re.findall(r"Zq\d\dxpw", repr([(each.status, facts(each)) for each in parsed])) == []
