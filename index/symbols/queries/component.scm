; The scripts of Vue and Svelte components.
;; extends = "typescript"
;; endings = ["vue", "svelte"]
;; script = '''(?s)<script\b(?:"[^"]*"|'[^']*'|[^>"'])*+>(.*?)(?:</script\s*>|\Z)'''
