"""What secrets look like, as data."""

HIDDEN = "[hidden]"

# Tokens that are known by their own shape. Each begins with its issuer's prefix.
TOKEN_SHAPES = {
    "1Password": r"ops_eyJ[\w+/=-]{40,}",
    "age": r"AGE-SECRET-KEY-1[0-9A-Z]{50,}",
    "Airtable": r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",
    "Alibaba": r"LTAI[A-Za-z0-9]{16,20}",
    "Artifactory": r"(?:AKCp|cmVmdGtu)[A-Za-z0-9]{50,}",
    "Atlassian": r"AT[AC]TT3[\w=-]{60,}",
    "AWS": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
    "Azure": r"[\w~.-]{3}\dQ~[\w~.-]{31,34}",
    "Bitbucket": r"ATBB[A-Za-z0-9]{32}|BBDC-[\w+/]{40,}",
    "Brevo": r"x(?:key|smtp)sib-[\w-]{60,}",
    "crates.io": r"cio[A-Za-z0-9]{32}",
    "Databricks": r"dapi[0-9a-f]{32}(?:-\d)?",
    "DigitalOcean": r"do[opr]_v1_[0-9a-f]{64}",
    "Discord": r"[MNO](?=[\w.-]{0,70}\d)[\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}",
    "Docker": r"dckr_[po]at_[\w-]{20,}",
    "Doppler": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}",
    "Dropbox": r"sl\.[\w.-]{130,}",
    "Dynatrace": r"dt0[a-z]\d\d\.[A-Z0-9]{24}\.[A-Z0-9]{60,}",
    "Figma": r"figd_[\w-]{30,}",
    "Fly.io": r"f(?:o1|m[12][ar]?)_[\w+/=-]{40,}",
    "GitHub": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "GitLab": r"gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{20,}(?:\.\w+)*",
    "Google": r"AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}|1//0[\w-]{40,}",
    "Grafana": r"gl(?:sa|c)_[\w+/=]{32,}",
    "Heroku": r"HRKU-[\w-]{36,}",
    "Hugging Face": r"hf_[A-Za-z0-9]{30,}",
    "JSON Web Token": r"eyJ[\w-]{8,4000}+\.eyJ[\w-]{8,}\.[\w-]{16,}",
    "Linear": r"lin_(?:api|oauth)_[A-Za-z0-9]{32,}",
    "Mailchimp": r"[0-9a-f]{32}-us\d{1,2}",
    "Mailgun": r"key-[0-9a-f]{32}",
    "Mapbox": r"sk\.eyJ[\w-]{20,}\.[\w-]{20,}",
    "model providers": r"(?:sk-|gsk_|xai-|pplx-|r8_|nvapi-|tvly-|pcsk_|lsv2_)"
    r"(?=[\w-]{0,60}[^\W_]{16})[\w-]{20,}",
    "Netlify": r"nf[pcoub]_[A-Za-z0-9]{36}",
    "New Relic": r"NR(?:AK|II|AA)-[\w-]{27,}",
    "Notion": r"(?:ntn|secret)_[A-Za-z0-9]{43,}",
    "npm": r"npm_[A-Za-z0-9]{36}",
    "NuGet": r"oy2[a-z0-9]{43}",
    "PEM, in base64": r"LS0tLS1CRUdJTi[A-Za-z0-9+/=]{60,}",
    "PlanetScale": r"pscale_(?:pw|tkn|oauth)_[\w-]{32,}",
    "Postman": r"PMAK-[0-9a-f-]{50,}",
    "Pulumi": r"pul-[0-9a-f]{40}",
    "PyPI": r"pypi-Ag[\w-]{50,}",
    "RubyGems": r"rubygems_[0-9a-f]{48}",
    "SendGrid": r"SG\.[\w-]{20,24}\.[\w-]{39,50}",
    "Sentry": r"sntry[su]_[\w+/=]{40,}",
    "Shopify": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "Slack": r"x(?:ox[abeoprs]|app)-[\w-]{20,}",
    "SonarQube": r"sq[apu]_[0-9a-f]{40}",
    "Square": r"sq0(?:atp|csp)-[\w-]{22,}",
    "Stripe": r"[rs]k_(?:live|test|prod)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{24,}",
    "Supabase": r"sbp_[0-9a-f]{40}|sb_secret_[\w-]{22,}",
    "Tailscale": r"tskey-[\w-]{30,}",
    "Telegram": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "Terraform": r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}",
    "Twilio": r"SK[0-9a-f]{32}",
    "Vault": r"hv[sbr]\.[\w-]{24,}",
}
# Most issuers write a short prefix and a random tail. This one counts only if the tail does look random.
ANY_ISSUER = r"[a-z]{2,8}_(?:[A-Za-z0-9]{1,10}_|[A-Za-z0-9]{8})[A-Za-z0-9]{24,200}"

# Secrets that are known by what stands around them. Each pattern begins with plain text, which makes
# the search fast, and is matched against the text in lower case. Its group is the secret.
_WORD = r"""["']?((?<=")[^"\n]+|(?<=')[^'\n]+|[^\s"'`;|&\\]+)"""
_USER_AND_PASSWORD = r""" ?["'][^"'\n]{1,99}["'], ?["']((?!pass(?:word)?["'])[^"'\n]+)["']\)"""
_THIRD_ARGUMENT = r"""(?:[^,()\n]{1,200},){2} ?["']([^"'\n]+)"""
PLACES = {
    "password in a URL": r"""://[^\s/:"'`<>]{0,200}:(?!\d+[/?,])([^\s/"'`]{1,500})@(?=[\w\[${<%/])""",
    "token as a URL's user": r"://(?=[a-z_-]{0,99}\d)([\w-]{20,500})(?::(?:x-oauth-basic)?)?@",
    "Go's MySQL address": r""":([^\s:/"'`@]{1,99}+)@(?:tcp|unix)\(""",
    "web hook": r"/(?:services/t\w{8,12}/b\w{8,12}|api/webhooks/\d{17,20}|incomingwebhook)/([\w-]{20,})",
    "signed URL": r"&(?:sig|x-amz-signature|x-goog-signature)=([\w%+/=-]{20,})",
    "bearer token": r"bearer (?=[a-z_.-]{0,99}\d)([\w.~+/-]{12,}=*)",
    "authorization": r"""authorization["'\]:=>, ]{1,8}(?:basic|bearer|token|bot|apikey) ([\w.~+/-]{12,}=*)""",
    "curl": r"""curl (?:[^\n]|\\\n){0,300}?(?<!\S)(?:-u ?|--user[ =])["']?[^\s:]{0,99}:([^\s"'`]+)""",
    "mysql": rf"mysql\w{{0,10}} [^\n|;&]{{0,200}}?(?<!\S)-p(?! ){_WORD}",
    "sshpass": rf"sshpass -p ?{_WORD}",
    "registry login": rf" login [^\n|;&]{{0,200}}?(?<!\S)-p {_WORD}",
    "OpenSSL": r"""pass:(?<=[ "']pass:)([^\s"'`]+)(?=["']? -|["']?$)""",
    "PowerShell": rf"convertto-securestring (?:-string )?(?!-){_WORD}",
    "netrc": rf"machine \S+\s+login \S+\s+password {_WORD}",
    "Redis": rf"requirepass +{_WORD}",
    "redis-cli": rf"redis-cli [^\n|;&]{{0,200}}?(?<!\S)-a {_WORD}",
    "SQL": r"identified (?:with \w+ )?by '([^'\n]+)'",
    "SQL role": r"password '([^'\n]+)'(?=;|\s+(?:login|valid|create|super|no))",
    "chpasswd": r"""echo ["']?[\w-]+:([^\s"'|]+)["']? *\| *(?:sudo )?chpasswd""",
    "session cookie": r"sess(?:ion|id|ionid|ion_id)=(?=[a-z%_-]{0,99}\d)([\w%.:+/-]{20,}=*)",
    "Composer": r"""-(?:oauth|token)": *\{\s*"[\w-]+\.[\w.-]+": *"([^"\n]+)""",
    "JSON Web Key": r'"(?:d|p|q|dp|dq|qi|k)": ?"(?=[a-z_-]{0,99}\d)([\w-]{42,})"',
    "JDBC": rf"getconnection\({_THIRD_ARGUMENT}",
    "log-in call": rf"login\({_USER_AND_PASSWORD}",
    ".NET": rf"credentials?\({_USER_AND_PASSWORD}",
    "mysqli": rf"mysql(?:i|i?_connect)\({_THIRD_ARGUMENT}",
    "Sequelize": rf"sequelize\({_THIRD_ARGUMENT}",
    "Twilio": r"""client\(["']ac[0-9a-f]{32}["'],\s*["']([0-9a-f]{32})""",
    "PDO": rf"new pdo\({_THIRD_ARGUMENT}",
    "Java key store": r"""load\([^,\n]{1,99}, ?"([^"\n]+)"\.tochararray""",
    "signing a JWT": r"""jwt\.(?:sign|verify|encode|decode)\((?:\{[^{}]{0,300}\}|[\w.]+), ?["']([^"'\n]+)""",
    "basic authentication": rf"auth ?=? ?\({_USER_AND_PASSWORD}",
    "password hash": r"\$(?:2[aby]|apr1|argon2id?|[156y])\$([\w./$=,+]{22,})",
}

# The last word of a name, whose value is a secret whatever it looks like.
PASSWORD_WORDS = """
password passwd passphrase pwd pass psk secret secretkey secretkeybase secretaccesskey
"""
# The last word of a name, whose value is a secret unless it is a plain word: lexers have tokens too.
TOKEN_WORDS = """
token pw salt pepper apikey accesskey privatekey signingkey encryptionkey masterkey licensekey accountkey
appkey authkey sharedkey clientkey hmackey jwtkey sessionkey credential credentials authident
"""
# Any name that holds one of these hides a value that looks random.
NAME_STEMS = "pass pw psk secret token key auth credential salt pepper"
# A name that holds one of these words is about a secret, or about something public.
OTHER_WORDS = """
public pub publishable fingerprint checksum sha sha1 sha256 digest integrity commit id ids name file path
dir url uri endpoint author authors authority keyword keywords cache chars characters alphabet charset
pattern regex regexp re
"""
# These may follow that last word, as in DB_PASSWORD_PROD.
STAGE_WORDS = "prod production staging dev local test live old new admin value"
# What stands where a value would, and is none.
NOT_VALUES = """
true false yes no on off none null nil undefined empty required optional string str text bytes int number
boolean bool object function any write read inherit include omit same-origin hidden redacted bearer basic
"""
TEMPLATE = r"\$\{|\$\(\w+[ )]|\$\(\w+$|\{\{|#\{\w|<%|\{[\w.\[\]'\"]*\}|%\(\w+\)s|^%[svq]$|^%\w+%$"
REFERENCES = {
    "hidden already": r"\[hidden\]",
    "variable": r"^\$(?:[A-Z_][A-Z\d_]*|[a-zA-Z_:]+|[a-z\d]+_\w+|\d)$",
    "setting": r"^(?:process\.env|os\.environ|secrets|env|var)\.[\w.]+$",
    "variable's name": r"^[A-Z]+\d?(?:_[A-Z]+\d?)+$",
    "path": r"^(?:~|\.{0,2})(?:/[a-z_.-][a-z0-9_.-]*)+$|^\w+://",
    "version": r"^[~^<>=v ]*\d+\.(?:\d+|x)(?:\.(?:\d+|x)(?:-[\w.]+)?)?(?:$|[ ,])|^[~^]\d+$",
    "a package's source": r"^latest$|^(?:workspace|npm|file|link|catalog|github):",
    "flag": r"^0x[0-9A-Fa-f]{1,8}$",
    "blank to fill in": r"^<.*>$|^[\W_xX]+$|^(?i:your)[-_ ][\w -]*$",
    "encrypted": r"^ENC[\[(]|^\$ANSIBLE_VAULT",
    "joined strings": r"^\s*[+.,] ?[$\w.()\[\]]+ ?[+.,]\s*$",
}

SOURCE_SUFFIXES = """
py pyi pyx ipynb js jsx mjs cjs ts tsx mts cts vue svelte astro java kt kts scala groovy gradle go rs c h
ino cc cpp cxx hpp m mm cs fs vb swift rb rake php pl pm lua ex exs erl dart r jl hs clj zig sql tf hcl nix
html css scss json jsonc json5 toml proto graphql
"""
# Where a value needs no quotes.
SETTINGS_SUFFIXES = (
    "yml yaml ini cfg conf cnf properties env local sh bash zsh service dockerfile makefile mk"
)
# Where `"password": "Mot de passe"` is a label.
TRANSLATION_FOLDERS = "i18n l10n lang langs locale locales translations"
TRANSLATION_SUFFIXES = (
    ".json",
    ".yml",
    ".yaml",
    ".properties",
    ".php",
    ".js",
    ".ts",
    ".xml",
    ".toml",
    ".ini",
)
