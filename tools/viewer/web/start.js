new Desk(viewerSteps()).folder.follow();
