import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.core.masking import mask, mask_data
from support.invented import GITHUB_TOKEN, digest, noise


@pytest.mark.parametrize(
    ("path", "text", "masked"),
    [
        ("a.yml", "db:\n  password: otter # old\n  port: 1", "db:\n  password: [hidden] # old\n  port: 1"),
        ("a.py", 'DB = {"USER": "kim", "PASSWORD": "otter"}', 'DB = {"USER": "kim", "PASSWORD": "[hidden]"}'),
        ("env.local", "DB_PASSWORD=otter\nDB_PORT=5432", "DB_PASSWORD=[hidden]\nDB_PORT=5432"),
        ("a.sh", "PGPASSWORD=otter psql -h db", "PGPASSWORD=[hidden] psql -h db"),
        ("a.txt", "-i https://kim:otter@example.com/simple", "-i https://kim:[hidden]@example.com/simple"),
        ("a.log", f"\x1b[93m{GITHUB_TOKEN}\x1b[0m", "\x1b[93m[hidden]\x1b[0m"),
        ("a.py", 'é = "ü"; password = "пароль"', 'é = "ü"; password = "[hidden]"'),
        ("a.csv", 'Staff\nname;password\nKim;"a;b c"', 'Staff\nname;password\nKim;"[hidden]"'),
        ("", f"key:{noise(70)}\nkey:{noise(70)}", "key:[hidden]\nkey:[hidden]"),
        ("", f"{noise(9)}=\n-----END RSA PRIVATE KEY-----", "[hidden]\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_only_the_value_goes(path, text, masked):
    assert mask(text, path) == masked


READABLE = {
    "a.py": """TOKEN_TTL = 3600
password = os.environ["DB_PASSWORD"]
secret_key = settings.SECRET_KEY
PASSWORD_FIELD = "password"
PASSWORD_VARIABLE = API_TOKEN = "SHOP_API_TOKEN"
url = f"postgres://{user}:{password}@db/shop"
password = input("Password: ") or fail("none")
query = "user=" + user + "&password=" + quote(password) + "&x=1"
fields = ["password", "email"]
token = "identifier"
MAX_TOKENS = 4096
def login(user: str, password: str = "", token: Token | None = None):
    connect(password=password, token=next_token)
if pem.startswith("-----BEGIN PRIVATE KEY-----"):
    return load_unencrypted_private_key_from_text(pem)
""",
    "a.ts": """const type = shown ? "password" : "text";
const messages = { password: "Enter your password.", credentials: "include" };
interface Login { password: string; token?: Token }
if (typeof password === "string") fetch(url, { headers: { Authorization: `Bearer ${token}` } });
""",
    "package.json": '{"dependencies": {"pbkdf2-password": "1.2.1", "a-secret": "^2"},\n'
    '"scripts": {"secret": "node scripts/make.js"}}',
    "lock.json": f'{{"token": {{"integrity": "sha512-{noise(86)}==", "at": "h#{digest(40)}"}}}}',
    "uv.lock": f'name = "keyring"\nsdist = {{ hash = "sha256:{digest(64)}" }}\n',
    "go.sum": f"example.com/oauth2/token v1.2.0 h1:{noise(43)}=\n",
    "requirements.txt": f"django-password==1.2 \\\n    --hash=sha256:{digest(64)}\n",
    "ci.yml": """permissions:
  id-token: write
# password reset needs the mail server
password: ${{ secrets.REGISTRY_PASSWORD }}
DB_PASSWORD: ${DB_PASSWORD}
POSTGRES_PASSWORD_FILE: /run/secrets/db
secretName: shop-tls
ports: ["http://localhost:8080/a@b"]
""",
    "run.sh": 'PASSWORD=$1\nTOKEN=$(cat token)\nS3_SECRET="$S3_SECRET_2"\nPWD=/srv/shop\n',
    "README.md": "The token is sent along. Pass `verbosity=1` for more. Password: see the vault.\n",
}


@pytest.mark.parametrize("path", READABLE)
def test_what_is_no_secret_stays_readable_in_its_file_and_in_output(path):
    assert mask(READABLE[path], path) == READABLE[path]
    assert mask(READABLE[path]) == READABLE[path]


def test_a_translation_of_the_word_is_no_password():
    text = '{"password": "Passwort"}'
    assert mask(text, "locales/de.json") == text != mask(text, "config/de.json")


def test_the_environments_secrets_are_hidden_wherever_they_stand(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "otter/4417")
    monkeypatch.setenv("BROKER", "amqp://shop:heron5521@mq")
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("SHOP_REGION", "north-4417")
    text = "otter/4417 otter%2F4417 heron5521 postgres north-4417"
    assert mask(text) == "[hidden] [hidden] [hidden] postgres north-4417"


def test_a_diff_is_masked_as_its_files_would_be():
    diff = (
        "--- a/.env\n+++ b/.env\n@@ -2 +2 @@ A=blue\n-B=green\n+B=red\n"
        "--- a/app.ini\n+++ b/app.ini\n@@ -1,2 +1,2 @@\n port = 1\n+password = two words\n"
    )
    assert mask(diff) == (
        "--- a/.env\n+++ b/.env\n@@ -2 +2 @@ [hidden]\n-[hidden]\n+[hidden]\n"
        "--- a/app.ini\n+++ b/app.ini\n@@ -1,2 +1,2 @@\n port = 1\n+password = [hidden]\n"
    )


def test_data_is_masked_at_every_depth_and_a_files_text_by_its_path():
    data = {
        "ok": True,
        "pieces": [{"path": "a.ini", "line": 3, "text": "password = a b"}],
        "also": ["known-1"],
    }
    assert mask_data(data, ["known-1"]) == {
        "ok": True,
        "pieces": [{"path": "a.ini", "line": 3, "text": "password = [hidden]"}],
        "also": ["[hidden]"],
    }


PIECES = [
    *("password", "API_TOKEN", "--secret", "otter4417", "word", "https://kim:", "@host", "İ", "\ud800"),
    *("=", ": ", " ", "\n", '"', "'", "\\", "|\n  ", "#", ",", "(", "--- a\n+++ b.yml\n@@ @@\n+"),
    *("kind: Secret\ndata:\n  a: ", "-----BEGIN PRIVATE KEY-----\n", noise(64), GITHUB_TOKEN),
]


@given(st.lists(st.sampled_from(PIECES), max_size=20), st.sampled_from(["", "a.py", "a.yml", "a.csv"]))
def test_any_text_keeps_its_lines_and_masking_twice_changes_nothing(pieces, path):
    text = "".join(pieces)
    masked = mask(text, path)
    assert masked.count("\n") == text.count("\n")
    assert mask(masked, path) == masked
