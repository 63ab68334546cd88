// No flag reaches this preference. The title tells the worker that it has been set.
await chrome.privacy.network.networkPredictionEnabled.set({ value: false });
document.title = "done";
