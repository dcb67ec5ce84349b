"""Every word that kmapp looks for, a module per subject. A word only nominates: values decide."""
