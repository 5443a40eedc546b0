const js = require('@eslint/js');

const globals = { console: 'readonly', performance: 'readonly', process: 'readonly', setTimeout: 'readonly' };

module.exports = [js.configs.recommended, { languageOptions: { sourceType: 'commonjs', globals } }];
