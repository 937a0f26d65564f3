"""Which files hold secrets. Their text never reaches a prompt, the index or a stored record."""

import fnmatch
import re

SECRET_NAMES = """
.env .env[._~-]* *.env *.env.local .envrc .flaskenv .dev.vars .dev.vars.*
*.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx *.gpg *.keytab *.ovpn
id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519
.npmrc .pypirc .netrc _netrc .pgpass .my.cnf .htpasswd .git-credentials .dockercfg .s3cfg .boto
.vault-token .vault_pass* .secrets *.secret *.secrets kubeconfig *.kubeconfig
credentials credentials.json credentials.toml credentials.y*ml credentials.ini credentials.csv
secret.json secret.y*ml secrets.json secrets.toml secrets.y*ml secrets.ini secrets.txt secrets.properties
.secrets.* client_secret*.json service[-_]account*.json serviceaccountkey.json *-adminsdk-*.json
*.tfstate *.tfstate.* *.tfvars *.tfvars.json .terraformrc wp-config.php local.settings.json
.bash_history .zsh_history .python_history .psql_history .mysql_history .node_repl_history
"""
# Each stands for itself and for everything under it.
SECRET_PATHS = """
.ssh .gnupg .aws .azure .kube .env .envs .secrets .docker/config.json .config/gh .config/gcloud
"""
# A remote's address may hold a password. Submodules and worktrees have settings of their own.
_GIT_SETTINGS = re.compile(r"\.git/(?:.+/)?(?:config|config\.worktree)/$")
TEMPLATE_NAMES = """
*[._-]example *[._-]sample *[._-]template *.tmpl *.dist *.pub .env.example.* example.env sample.env
*.example.env *.sample.env example.tfvars *.example.tfvars
"""


def _any_name(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(pattern) for pattern in patterns.split()))


_SECRET_NAME = _any_name(SECRET_NAMES)
_TEMPLATE_NAME = _any_name(TEMPLATE_NAMES)
_SECRET_PATH = re.compile(f"/(?:{'|'.join(map(re.escape, SECRET_PATHS.split()))})/")


def is_secret(path: str) -> bool:
    name, whole = path.rpartition("/")[2].lower(), f"/{path.lower()}/"
    if _SECRET_PATH.search(whole) or _GIT_SETTINGS.search(whole):
        return True
    return bool(_SECRET_NAME.match(name)) and not _TEMPLATE_NAME.match(name)
