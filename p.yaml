{witness: w, backends: [, ], rules: [{match: 'L*', backend: b}]}
