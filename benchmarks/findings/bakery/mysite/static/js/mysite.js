document.querySelector("#today")?.append("Come early for the widest choice.");
