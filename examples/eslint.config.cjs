// For the code that runs inside Parlor, which has the language and a console, and nothing of Node or a browser.
const js = require("@eslint/js");

module.exports = [js.configs.recommended, { languageOptions: { globals: { console: "readonly" } } }];
